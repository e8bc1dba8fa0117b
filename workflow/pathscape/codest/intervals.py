"""90% intervals for shares: quantiles of the truth among validation pseudo-spots with a like prediction.

Pseudo-spots follow the adapted profiles, so they cannot show how wrong those are. Their truth is therefore first
disturbed, the more the further apart the two platforms are.
"""

import numpy as np

from pathscape.core.normalise import shares_of

KNOTS = np.array([0, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9, 1])
LEVELS = (0.05, 0.95)
DEPTH_GROUPS = 3
REPEATS = 8
LEAST_SPOTS = 20
NEARLY_NONE, NEARLY_ALL = 0.02, 0.9
SIZE_ERROR = (0.3, 0.3)  # sd of a type's log size: on any platform, and added at full mismatch
CONFUSION = 0.02  # chance that a type's cells in a spot are really of another type
UNSEEN_CHANCE, UNSEEN_CELLS = 0.25, 0.6  # that a spot has cells the fit misses, and how many for each it sees


def disturbed(truth: np.ndarray, mismatch: float, rng: np.random.Generator) -> np.ndarray:
    truth = shares_of(truth * rng.lognormal(0, SIZE_ERROR[0] + mismatch * SIZE_ERROR[1], truth.shape))
    moved = truth * (rng.random(truth.shape) < CONFUSION)
    others = rng.multinomial(1, shares_of(truth.mean(axis=0, dtype=float) + 0.01), len(truth))
    return with_unseen_cells(truth - moved + moved.sum(axis=1, keepdims=True) * others, rng)


def with_unseen_cells(truth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """What a type has in every spot passes for gene efficiency or ambient counts, so an estimate of 0 is not sure."""
    amounts = UNSEEN_CELLS * shares_of(np.sqrt(truth.mean(axis=0) + 0.01)) * rng.exponential(size=truth.shape)
    return shares_of(truth + amounts * (rng.random((len(truth), 1)) < UNSEEN_CHANCE))


def quantiles_at_knots(predicted: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Levels x knots; NaN where too few predictions are near the knot. `truth` has a first axis of repeats."""
    nearest = np.searchsorted((KNOTS[1:] + KNOTS[:-1]) / 2, predicted)
    table = np.full((len(LEVELS), len(KNOTS)), np.nan)
    for knot in np.flatnonzero(np.bincount(nearest.ravel()) >= LEAST_SPOTS):
        table[:, knot] = np.quantile(truth[:, nearest == knot], LEVELS)
    return table


def filled(table: np.ndarray) -> np.ndarray:
    """Rising bounds at every knot. An unknown bound takes the safer of its neighbours."""
    lower = np.minimum.accumulate(np.fmax.accumulate(np.r_[0, table[0]])[:0:-1])[::-1]
    upper = np.fmin.accumulate(np.r_[table[1], 1][::-1])[:0:-1]
    return np.stack([lower, np.where(np.isnan(table[1]), upper, table[1])])


def calibrate(
    predicted: np.ndarray, truth: np.ndarray, depths: np.ndarray, mismatch: float, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """Bounds for each depth group, type, level and knot: the wider of the type's own and the depth group's."""
    truths = np.stack([disturbed(truth, mismatch, rng) for _ in range(REPEATS)])
    edges = np.quantile(depths, np.arange(1, DEPTH_GROUPS) / DEPTH_GROUPS)
    groups = np.searchsorted(edges, depths)
    overall = filled(quantiles_at_knots(predicted, truths))
    by_depth = np.stack(
        [quantiles_at_knots(predicted[groups == g], truths[:, groups == g]) for g in range(DEPTH_GROUPS)]
    )
    by_depth = np.where(np.isnan(by_depth), overall, by_depth)[:, None]
    by_type = np.stack([quantiles_at_knots(predicted[:, k], truths[..., k]) for k in range(truth.shape[1])])
    lower, upper = np.fmin(by_depth[:, :, 0], by_type[:, 0]), np.fmax(by_depth[:, :, 1], by_type[:, 1])
    return {"depth_edges": edges, "lower": lower, "upper": upper}


def bounds(
    shares: np.ndarray, depths: np.ndarray, table: dict[str, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Lower and upper bounds, which always hold the estimate."""
    groups = np.searchsorted(table["depth_edges"], depths)
    lower, upper = np.empty_like(shares), np.empty_like(shares)
    for group, kind in np.ndindex(table["lower"].shape[:2]):
        rows = groups == group
        lower[rows, kind] = np.interp(shares[rows, kind], KNOTS, table["lower"][group, kind])
        upper[rows, kind] = np.interp(shares[rows, kind], KNOTS, table["upper"][group, kind])
    # Many true shares are exactly 0 or 1, and a bound less than a cell away from either should include it.
    lower[lower < NEARLY_NONE], upper[upper > NEARLY_ALL] = 0, 1
    return np.minimum(lower, shares), np.maximum(upper, shares)
