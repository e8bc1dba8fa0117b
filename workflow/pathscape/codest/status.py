"""Which spots can be used, and how an error names their file."""

from collections.abc import Sequence

import anndata as ad
import numpy as np

from pathscape.core.counts import depths_in
from pathscape.core.errors import InputError
from pathscape.core.results import OK, input_status


def name_of(data: ad.AnnData, otherwise: str) -> str:
    return str(data.filename or otherwise)


def spot_status(section: ad.AnnData, shared_genes: Sequence[str], min_counts: int) -> np.ndarray:
    status = input_status(section)
    shallow = depths_in(section, shared_genes) < min_counts
    status[shallow & (status == OK)] = (
        f"fewer than {min_counts} counts in the genes shared with the reference"
    )
    if not (status == OK).any():
        raise InputError(
            f"{name_of(section, 'The section')}: no spot has {min_counts} counts in the {len(shared_genes)} genes "
            "that it shares with the reference. Use larger bins, or lower 'codest.min_counts'."
        )
    return status
