"""What is remembered of a method between runs, in files beside its log."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from pathscape.core.errors import InputError
from pathscape.core.results import OK


def refuse_stale(predictions: Path, genes: pd.Index, record: Path) -> None:
    """A file must change when the case's genes do: it may have been given those that are now hidden."""
    with predictions.open("rb") as file:
        content = hashlib.file_digest(file, "sha256").hexdigest()
    split = hashlib.sha256(json.dumps(sorted(genes)).encode()).hexdigest()
    splits = json.loads(record.read_bytes()) if record.exists() else {}
    if splits.setdefault(content, split) != split:
        raise InputError(
            f"{predictions} was made before the case's genes changed. Run the method on the new inputs, or "
            f"delete {record} if the file still holds."
        )
    record.write_text(json.dumps(splits))


def remember_finish(status: str, limits: Mapping[str, float], record: Path) -> None:
    """The rule reads this record, so that new limits rerun only a method that did not finish."""
    if status == OK:
        record.write_text(json.dumps(limits))
    else:
        record.unlink(missing_ok=True)
