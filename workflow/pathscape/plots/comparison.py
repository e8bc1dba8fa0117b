"""Methods side by side: their scores, and what they cost."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pathscape.core.results import OK
from pathscape.plots.colours import PALETTE

LABELS = {
    "depth_free_r": "Depth-free r ↑",
    "pearson": "Pearson ↑",
    "spearman": "Spearman ↑",
    "mse": "MSE ↓",
    "calibration": "Calibration score ↓",
    "jsd": "Jensen-Shannon ↓",
    "mae": "MAE ↓",
    "rmse": "RMSE ↓",
    "seconds": "Seconds ↓",
    "peak_mb": "Peak MB ↓",
}
NULL_COLOUR = "#AAAAAA"


def by_method(rows: pd.DataFrame) -> pd.DataFrame:
    """One protocol's rows of comparison.tsv as methods x (status, metrics, seconds, peak_mb)."""
    methods = rows.drop_duplicates("method").set_index("method")
    values = rows.pivot(index="method", columns="metric", values="value")[rows["metric"].unique()]
    return methods[["status"]].join(values).join(methods[["seconds", "peak_mb"]])


def _draw_bars(axes: Axes, table: pd.DataFrame, column: str) -> None:
    colours = [NULL_COLOUR if pd.isna(seconds) else PALETTE[0] for seconds in table["seconds"]]
    bars = axes.barh(range(len(table)), table[column], color=colours)
    labels = [
        "" if pd.isna(v) else f"{v:,.0f}" if abs(v) >= 100 else f"{v:.{3 if abs(v) < 1 else 1}f}"
        for v in table[column]
    ]
    axes.bar_label(bars, labels, fontsize=7, padding=2)
    axes.set(xticks=[], xlabel=LABELS[column], ylim=(len(table) - 0.4, -0.6), xmargin=0.45)
    axes.tick_params(left=False)
    axes.spines["bottom"].set_visible(False)


def plot_comparison(comparison: pd.DataFrame) -> Figure:
    """A row of panels for each protocol. A method that failed keeps its place."""
    tables = {name: by_method(rows) for name, rows in comparison.groupby("protocol", sort=False)}
    heights = [0.6 + 0.2 * len(table) for table in tables.values()]
    figure = Figure(figsize=(11, 0.3 + sum(heights)))
    rows = figure.subfigures(len(tables), 1, height_ratios=heights, squeeze=False)[:, 0]
    for row, (protocol, table) in zip(rows, tables.items(), strict=True):
        row.suptitle(str(protocol).replace("_", " "), x=0.01, ha="left", fontsize=9)
        columns = table.columns.drop("status")
        table.loc[table["status"] != OK, columns] = float("nan")  # or a crash would look fastest
        panels = row.subplots(1, len(columns), sharey=True)
        for axes, column in zip(panels, columns, strict=True):
            _draw_bars(axes, table, column)
        names = [name if s == OK else f"{name}: {s.partition(':')[0]}" for name, s in table["status"].items()]
        panels[0].set_yticks(range(len(table)), names)
    return figure
