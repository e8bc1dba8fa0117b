"""The rows of comparison.tsv."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pathscape.core.files import read_written
from pathscape.core.results import OK

COLUMNS = ["task", "protocol", "method", "status", "metric", "value", "seconds", "peak_mb"]
TEXT_COLUMNS = ["task", "protocol", "method", "status", "metric", "cell_type", "set", "case", "about", "note"]
Method = Mapping[str, Any]  # a prediction's uns["method"]


def null_method(title: str) -> Method:
    return {"title": title, "status": OK, "seconds": np.nan, "peak_mb": np.nan}


def comparison_rows(task: str, protocol: str, method: Method, values: Mapping[str, float]) -> list[list[Any]]:
    return [
        [
            task,
            protocol,
            method["title"],
            method["status"],
            metric,
            value,
            method["seconds"],
            method["peak_mb"],
        ]
        for metric, value in values.items()
    ]


def read_scores(paths: Iterable[str | Path]) -> pd.DataFrame:
    """Tables of scores, one below the other, with their names as they were written."""
    return pd.concat([read_written(path, TEXT_COLUMNS) for path in paths], ignore_index=True)
