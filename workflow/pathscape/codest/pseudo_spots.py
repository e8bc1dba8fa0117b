"""Pseudo-spots: reference cells pooled, then counted as the section's platform would count them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pathscape.codest.adaptation import Platform
from pathscape.codest.compositions import (
    RealSpots,
    common_compositions,
    draw_cells,
    draw_compositions,
    draw_donors,
    draw_numbers,
    draw_totals,
    prior_weights,
)
from pathscape.codest.markers import type_profiles, type_sums
from pathscape.codest.settings import CodestSettings
from pathscape.core.normalise import shares_of
from pathscape.core.progress import chunks

MOST_EXCESS = 3.0
SIZE_JITTER = 0.2  # sd of a type's log size in one spot, at full mismatch
LEAK = 0.5  # share of the ambient counts that varies from spot to spot
BORDERLINE_CONFLICT, SEVERE_CONFLICT = 0.5, 1.0


@dataclass(frozen=True)
class Cells:
    counts: sparse.csr_array  # cells x features
    labels: np.ndarray
    donors: np.ndarray

    def subset(self, rows: np.ndarray) -> "Cells":
        return Cells(self.counts[rows], self.labels[rows], self.donors[rows])


@dataclass(frozen=True)
class PseudoSpots:
    counts: sparse.csr_array
    members: sparse.csr_array  # spots x cells
    numbers: np.ndarray  # spots x types
    donors: np.ndarray
    scenarios: np.ndarray
    conflict: np.ndarray
    weights: np.ndarray


def thin_and_top_up(
    counts: np.ndarray, expected: np.ndarray, factor: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Counts scaled by `factor` that keep Poisson noise: thinned where it is below 1, else topped up from `expected`.

    Drawing anew from the scaled counts would add the reference's counting noise to the spot's.
    """
    result = rng.poisson(expected * (factor - 1).clip(0))
    seen = counts > 0
    result[seen] += rng.binomial(np.rint(counts[seen]).astype(int), factor[seen].clip(max=1))
    return result


def technical_noise(
    platform: Platform,
    markers: np.ndarray,
    shape: tuple[int, int],
    settings: CodestSettings,
    rng: np.random.Generator,
) -> np.ndarray:
    """A factor for each entry: gene-dependent dropout, and Gamma noise that makes counts negative binomial."""
    level = platform.profiles.mean(axis=0)
    chance = settings.dropout / (1 + level / np.median(level)) / (1 + markers.any(axis=0))
    factor = (rng.random(shape, np.float32) >= chance).astype(np.float32)
    if settings.dispersion:
        factor *= rng.standard_gamma(1 / settings.dispersion, shape, np.float32) * settings.dispersion
    return factor


def marker_conflict(
    counts: np.ndarray, numbers: np.ndarray, platform: Platform, markers: np.ndarray
) -> np.ndarray:
    """The strongest excess of an absent type's markers beyond counting noise; 1 is their level in a pure spot."""
    depth = counts.sum(axis=1, keepdims=True) + 1
    levels = platform.profiles @ markers.T
    observed, expected = counts @ markers.T, depth * (shares_of(numbers * platform.sizes) @ levels)
    excess = (observed - expected - 3 * np.sqrt(observed)) / (depth * np.diag(levels) + 1)
    return np.where(numbers == 0, excess, 0).max(axis=1).clip(0)


def make_pseudo_spots(
    size: int,
    cells: Cells,
    real: RealSpots,
    reference: np.ndarray,
    platform: Platform,
    markers: np.ndarray,
    settings: CodestSettings,
    rng: np.random.Generator,
) -> PseudoSpots:
    """`reference` holds the profiles from which `platform` was adapted; `cells` are those of one split."""
    n_types = len(reference)
    imitated = rng.integers(len(real.shares), size=size)
    common = common_compositions(real.shares[imitated], float(platform.ambient.sum()))
    if not settings.section_compositions:
        common = rng.dirichlet(2 * shares_of(np.bincount(cells.labels, minlength=n_types) + 1.0) + 0.05, size)
    compositions, scenarios = draw_compositions(common, settings, rng)

    donor_ids, donors = np.unique(np.where(settings.donor_matched, cells.donors, -1), return_inverse=True)
    held = np.zeros((len(donor_ids), n_types))
    np.add.at(held, (donors, cells.labels), 1)
    spot_donors = draw_donors(compositions, held, rng)
    compositions = shares_of((compositions + 1e-9) * (held[spot_donors] > 0))
    numbers = draw_numbers(compositions, draw_totals(real, imitated, rng), rng)
    members = draw_cells(numbers, spot_donors, cells.labels, donors, rng)

    depths = cells.counts.sum(axis=1) + 1e-3
    pooled = type_sums(sparse.diags_array(depths) @ members.T, cells.labels, n_types).T.astype(np.float32)
    mean_depths = np.bincount(cells.labels, depths, n_types) / held.sum(axis=0).clip(1) + 1e-9
    jitter = rng.lognormal(0, SIZE_JITTER * platform.mismatch, pooled.shape)
    libraries = real.depths[imitated] if settings.match_library_sizes else pooled.sum(axis=1)
    amounts = (shares_of(pooled / mean_depths * platform.sizes * jitter) * libraries[:, None]).astype(
        np.float32
    )
    mean_share = shares_of(real.shares.mean(axis=0) * platform.sizes)
    leak = LEAK * platform.ambient.sum() * mean_share * rng.exponential(size=pooled.shape)
    leak = (leak * libraries[:, None]).astype(np.float32)
    # Test cells are not in `reference`, so a gene that only they express would be topped up without bound.
    own_profiles = np.minimum(type_profiles(cells.counts, cells.labels, n_types), MOST_EXCESS * reference)

    parts, conflicts = [], []
    for rows in chunks(size, 250):
        noise = technical_noise(platform, markers, (len(pooled[rows]), reference.shape[1]), settings, rng)
        factor = noise * (amounts[rows] @ platform.signal) / (pooled[rows] @ reference)
        counts = thin_and_top_up(
            (members[rows] @ cells.counts).toarray(), pooled[rows] @ own_profiles, factor, rng
        )
        ambient = np.outer((1 - LEAK) * libraries[rows], platform.ambient) + leak[rows] @ platform.profiles
        counts = (counts + rng.poisson(noise * ambient)).astype(np.float32)
        parts.append(sparse.csr_array(counts))
        conflicts.append(marker_conflict(counts, numbers[rows], platform, markers))

    conflict = np.concatenate(conflicts)
    weights = prior_weights(shares_of(numbers), scenarios) if settings.prior_weights else np.ones(size)
    if settings.plausibility_filter:
        weights = weights * np.select(
            [conflict > SEVERE_CONFLICT, conflict > BORDERLINE_CONFLICT], [0, 0.5], 1
        )
    kept = np.flatnonzero(weights > 0)
    return PseudoSpots(
        sparse.vstack(parts, format="csr")[kept],
        members[kept],
        numbers[kept],
        donor_ids[spot_donors[kept]],
        scenarios[kept],
        conflict[kept],
        (weights[kept] / weights[kept].mean()).astype(np.float32),
    )
