"""Taking rows and genes out of AnnData, in memory or backed by a file."""

from collections.abc import Iterator, Sequence

import anndata as ad
import numpy as np
from scipy import sparse

from pathscape.core.progress import chunks

ROWS_AT_ONCE = 4096


def blocks(
    data: ad.AnnData, rows: np.ndarray, genes: Sequence[str]
) -> Iterator[tuple[sparse.csr_array, slice]]:
    """The counts of these rows (ascending) and genes, in parts, each with its place among `rows`.

    A gene that `data` lacks is a column of zeros.
    """
    columns = data.var_names.get_indexer(genes)
    present = np.flatnonzero(columns >= 0).astype(np.int32)
    for chunk in chunks(data.n_obs, ROWS_AT_ONCE):
        start, stop = np.searchsorted(rows, [chunk.start, chunk.stop])
        if stop > start:
            part = sparse.csr_array(data.X[chunk], dtype=np.float32)[rows[start:stop] - chunk.start]
            part = part[:, columns[present]]
            entries = part.data, present[part.indices], part.indptr
            yield sparse.csr_array(entries, (stop - start, len(genes))), slice(start, stop)


def take(data: ad.AnnData, rows: np.ndarray, genes: Sequence[str]) -> sparse.csr_array:
    return sparse.vstack([counts for counts, _ in blocks(data, rows, genes)], format="csr")


def depths_in(data: ad.AnnData, genes: Sequence[str]) -> np.ndarray:
    wanted = data.var_names.isin(genes).astype(np.float32)
    return np.concatenate([data.X[chunk] @ wanted for chunk in chunks(data.n_obs, ROWS_AT_ONCE)])


def sample_rows(rows: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    return np.sort(rng.choice(rows, min(most, len(rows)), replace=False))
