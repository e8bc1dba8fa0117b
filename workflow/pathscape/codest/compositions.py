"""Which cells go into each pseudo-spot."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pathscape.codest.settings import CodestSettings
from pathscape.core.normalise import shares_of

SCENARIOS = ("common", "near_pure", "rare_enriched")
COMMON, NEAR_PURE, RARE_ENRICHED = range(3)
RESAMPLED_SHARE = 0.3  # of pseudo-spots, whose cells are drawn at random, not rounded from the composition
CELLS_SPREAD = 0.6  # sd of the log number of cells
DEPTH_POWER = 0.5  # see expected_cells
CELLS_FACTOR = 2  # see estimate_cells_per_spot
MOST_CELLS = 100


@dataclass(frozen=True)
class RealSpots:
    """A sample of the section for pseudo-spots to imitate."""

    shares: np.ndarray  # a first estimate, spots x types
    cells: np.ndarray  # expected number of cells
    counted: np.ndarray  # whether `cells` is a nuclei count
    depths: np.ndarray


def estimate_cells_per_spot(shares: np.ndarray, neighbour_shares: np.ndarray) -> float:
    """Two draws of n cells from one composition p differ by 2 (1 - p.p) / n in squared distance.

    Real changes between neighbours add to that distance, so the bare estimate is too low and is scaled up.
    """
    diversity = 1 - (shares * neighbour_shares).sum(axis=1).mean()
    distance = ((shares - neighbour_shares) ** 2).sum(axis=1).mean()
    return float(np.clip(CELLS_FACTOR * 2 * diversity / (distance + 1e-6), 2, 50))


def expected_cells(amounts: np.ndarray, mean_cells: float) -> np.ndarray:
    """Deeper spots have more cells, but less than in proportion, since capture varies too."""
    relative = amounts.sum(axis=1) ** DEPTH_POWER
    return mean_cells * relative / relative.mean()


def draw_compositions(
    common: np.ndarray, settings: CodestSettings, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Turn some of the `common` compositions into near-pure or rare-enriched ones. Also returns the scenarios."""
    n, n_types = common.shape
    special = [settings.pure_fraction, settings.rare_fraction]
    scenario = rng.choice(np.arange(len(SCENARIOS)), n, p=[1 - sum(special), *special])
    rarity = shares_of(1 / (common.mean(axis=0, dtype=float) + 0.01))
    chosen = np.where(scenario == NEAR_PURE, rng.integers(n_types, size=n), rng.choice(n_types, n, p=rarity))
    share = np.choose(scenario, [0, rng.uniform(0.85, 1, n), rng.uniform(0.1, 0.6, n)])[:, None]
    return (1 - share) * common + share * np.eye(n_types)[chosen], scenario


def common_compositions(first_estimate: np.ndarray, ambient_share: float) -> np.ndarray:
    """Ambient counts spread a first estimate over absent types, so it is sharpened by as much."""
    return shares_of(first_estimate.astype(float) ** (1 + ambient_share))


def draw_donors(compositions: np.ndarray, cells_held: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A donor for each composition, by far most often one who has all its types. `cells_held` is donors x types."""
    coverage = compositions @ (cells_held > 0).T + 1e-9
    log_chance = 20 * np.log(coverage) + 0.5 * np.log(cells_held.sum(axis=1))
    return (log_chance + rng.gumbel(size=coverage.shape)).argmax(axis=1)


def draw_numbers(compositions: np.ndarray, totals: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Whole numbers of cells (spots x types) that sum to `totals`."""
    cumulative = np.cumsum(compositions, axis=1)
    edges = np.floor(cumulative / cumulative[:, -1:] * totals[:, None] + rng.random((len(totals), 1)) * 0.999)
    numbers = np.diff(edges.astype(int), axis=1, prepend=0)
    resampled = rng.random(len(totals)) < RESAMPLED_SHARE
    # Rounding error must not leave a chance for the last type, which the donor may lack.
    draws = rng.multinomial(totals[resampled], compositions[resampled] * (1 - 1e-12))
    numbers[resampled] = np.where(compositions[resampled] > 0, draws, 0)
    return numbers


def draw_totals(real: RealSpots, imitated: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    spread = np.where(real.counted[imitated], 0, CELLS_SPREAD)
    return (
        np.rint(real.cells[imitated] * rng.lognormal(-(spread**2) / 2, spread))
        .clip(1, MOST_CELLS)
        .astype(int)
    )


def draw_cells(
    numbers: np.ndarray,
    spot_donors: np.ndarray,
    labels: np.ndarray,
    donors: np.ndarray,
    rng: np.random.Generator,
) -> sparse.csr_array:
    """Spots x cells: how often each cell is in each spot. A spot's cells come from its donor."""
    n_types = numbers.shape[1]
    pools = donors * n_types + labels
    sizes = np.bincount(pools)
    spots, types = (np.repeat(index.ravel(), numbers.ravel()) for index in np.indices(numbers.shape))
    pool = spot_donors[spots] * n_types + types
    cells = np.argsort(pools, kind="stable")[(np.cumsum(sizes) - sizes)[pool] + rng.integers(sizes[pool])]
    return sparse.csr_array((np.ones(len(cells), np.float32), (spots, cells)), (len(numbers), len(labels)))


def prior_weights(shares: np.ndarray, scenario: np.ndarray) -> np.ndarray:
    """Weights that bring the mean composition back toward that of the common scenario (raking)."""
    weights = np.ones(len(shares))
    if (scenario == COMMON).any():
        prior = shares[scenario == COMMON].mean(axis=0) + 1e-3
        for _ in range(20):
            weights *= np.exp(shares @ np.log(prior / (weights @ shares / weights.sum() + 1e-3)))
            weights = (weights / weights.mean()).clip(0.05, 5)
    return weights
