"""Spatial coherence (Moran's I) and boundary contrast (Boundary Delta) of maps, as CoDeST reads them together."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from pathscape.core.graphs import averaging_matrix, group_rows, nearest_neighbours, undirected_edges
from pathscape.core.normalise import log_normalise, standardise
from pathscape.core.progress import chunks

BOUNDARY_SHARE = 0.2
MAPS_AT_ONCE = 64
SCORING_NEIGHBOURS = 6  # one graph scores every method and variant, whatever graph it was trained on
COMPONENTS, COMPONENT_GENES, COMPONENT_ROWS = 20, 1000, 10_000


class MoranTest(NamedTuple):
    statistic: np.ndarray
    p: np.ndarray


def morans_i(values: np.ndarray, weights: sparse.csr_array) -> np.ndarray:
    """Moran's I of each column of rows x columns, with the weights as given. NaN for a constant column."""
    centred = values - values.mean(axis=0, dtype=np.float64)
    total = np.where(np.ptp(values, axis=0) > 0, (centred**2).sum(axis=0), np.nan)
    return len(values) / weights.sum() * (centred * (weights @ centred)).sum(axis=0) / total


def moran_test(
    values: np.ndarray,
    points: np.ndarray,
    sections: np.ndarray,
    neighbours: int = 6,
    permutations: int = 999,
    seed: int = 0,
) -> MoranTest:
    """Moran's I within sections, and the one-sided p of clustering from permuting values within sections.

    Each section is centred first, so a difference between sections is no spatial pattern. A smoothed map
    always passes this test: compare it with maps made the same way from null data instead.
    """
    weights = averaging_matrix(nearest_neighbours(points, neighbours, sections))
    weights.setdiag(0)  # the places that a very small section cannot fill
    groups, centred = group_rows(sections), np.array(values, dtype=np.float64)
    for rows in groups:
        centred[rows] = (centred[rows] - centred[rows].mean(axis=0)) * (np.ptp(centred[rows], axis=0) > 0)
    observed = morans_i(centred, weights)
    rng, as_large = np.random.default_rng(seed), np.ones(values.shape[1])
    for _ in range(permutations):
        for rows in groups:
            centred[rows] = centred[rng.permutation(rows)]
        as_large += morans_i(centred, weights) >= observed - 1e-12
    return MoranTest(observed, np.where(np.isnan(observed), np.nan, as_large / (permutations + 1)))


def expression_boundaries(counts: sparse.csr_array, edges: np.ndarray) -> np.ndarray:
    """Which edges are among the fifth that are longest in the principal components of log expression."""
    logged = log_normalise(counts)
    sample = logged[:: logged.shape[0] // COMPONENT_ROWS + 1]
    variance = sample.power(2).mean(axis=0) - sample.mean(axis=0) ** 2
    genes = np.argsort(-variance, kind="stable")[:COMPONENT_GENES]
    axes = np.linalg.eigh(np.atleast_2d(np.cov(sample[:, genes].toarray().T)))[1][:, -COMPONENTS:]
    components = logged[:, genes] @ axes
    length = np.linalg.norm(components[edges[:, 0]] - components[edges[:, 1]], axis=1)
    return length > np.quantile(length, 1 - BOUNDARY_SHARE)


def boundary_delta(values: np.ndarray, edges: np.ndarray, is_boundary: np.ndarray) -> np.ndarray:
    """Per z-scored column: the mean absolute step across boundary edges, less that across the other edges."""
    scaled = standardise(values)
    steps = np.abs(scaled[edges[:, 0]] - scaled[edges[:, 1]])
    if is_boundary.all() or not is_boundary.any():
        return np.full(values.shape[1], np.nan)
    return steps[is_boundary].mean(axis=0) - steps[~is_boundary].mean(axis=0)


def spatial_scores(
    values: np.ndarray,
    counts: sparse.csr_array,
    points: np.ndarray,
    sections: np.ndarray,
    neighbours: int,
    permutations: int = 0,
    seed: int = 0,
) -> dict[str, np.ndarray]:
    """Moran's I, its p if permuted, and Boundary Delta of each column. Nothing if no spot has a neighbour."""
    edges = undirected_edges(nearest_neighbours(points, neighbours, sections))
    if len(edges) == 0:
        return {}
    boundary = expression_boundaries(counts, edges)
    parts = [values[:, columns] for columns in chunks(values.shape[1], MAPS_AT_ONCE)]
    statistic, p = np.hstack(
        [moran_test(part, points, sections, neighbours, permutations, seed) for part in parts]
    )
    deltas = np.concatenate([boundary_delta(part, edges, boundary) for part in parts])
    return {"morans_i": statistic, **({"p": p} if permutations else {}), "boundary_delta": deltas}
