"""The report's part that sets the methods side by side."""

import pandas as pd

from pathscape.core.results import OK
from pathscape.plots.comparison import by_method
from pathscape.report.section import Section

PSEUDO_SPOTS = (
    "Pseudo-spots pooled from reference {} that no method was given. They come from the generator that CoDeST "
    "trains on, which favours it."
)
MARKERS = "Agreement of each type's share with the activity of "
MEANINGS = {
    "hidden_genes": "A third of the shared genes was hidden from every method. Means over gene sets.",
    "in_sample": "The PASTA paper's protocol. It scores genes that were given, so copying them wins: not accuracy.",
    "truth": "Against the true shares that came with the section.",
    "pseudo_spots_held_out_donors": PSEUDO_SPOTS.format("donors"),
    "pseudo_spots_held_out_cells": PSEUDO_SPOTS.format("cells"),
    "markers_in_sample": f"{MARKERS}the markers that CoDeST was trained on. Circular: not accuracy.",
    "markers_unused": f"{MARKERS}markers that CoDeST never saw. Other methods may have used them.",
    "markers_hidden": f"{MARKERS}markers that were hidden from every method.",
}


def comparison_section(
    comparison: pd.DataFrame, notes: pd.DataFrame, figure: str, tests: pd.DataFrame | None
) -> Section:
    section = Section("Comparison of methods")
    failed = comparison[(comparison["status"] != OK) & ~comparison["status"].str.startswith("not scored")]
    for (method, status), rows in failed.groupby(["method", "status"], sort=False):
        section.warning(f"{method} has no score for {', '.join(rows['protocol'])}: {status}")
    for (about, note), rows in notes.groupby(["about", "note"], sort=False):
        section.warning(f"{about}, in {', '.join(rows['case'])}: {note}")
    section.figure(
        figure, "Arrows point to the better side. Grey bars have no measured cost: nulls, and files."
    )
    for protocol, rows in comparison.groupby("protocol", sort=False):
        table = by_method(rows).reset_index()
        section.heading(str(protocol)).table(table, MEANINGS.get(str(protocol), ""))
    protocols = set(comparison["protocol"])
    if "markers_in_sample" in protocols and not protocols & {"markers_unused", "markers_hidden"}:
        section.text(
            "CoDeST saw every marker. To score markers that it did not, set 'comparison.hide_markers'."
        )
    if tests is not None and len(tests):
        ours = tests[tests["method"] == tests["method"].iloc[0]]
        section.heading("Wilcoxon tests").table(
            ours, "Two-sided and uncorrected. Sets share genes and cells, so the p-values are optimistic."
        )
    return section
