"""What a prediction or a truth left out, which its score alone would hide."""

import logging
from collections.abc import Iterable, Sequence

import pandas as pd

from pathscape.core.stored import read_without_values
from pathscape.io.spelling import examples

log = logging.getLogger(__name__)


def counted(names: Sequence[str], total: int, what: str) -> str:
    """A sentence that another may follow, or nothing without `names`."""
    return f"{len(names):,} of {total:,} {what} ({examples(names)}). " if len(names) else ""


def gather_notes(case: str, paths: Iterable[str]) -> pd.DataFrame:
    """From the case's truth and predictions."""
    rows = []
    for path in paths:
        uns = read_without_values(path).uns
        if uns.get("note"):
            about = uns["method"]["title"] if "method" in uns else "The truth"
            log.warning("%s: %s", about, uns["note"])
            rows.append((case, about, uns["note"]))
    return pd.DataFrame(rows, columns=["case", "about", "note"])
