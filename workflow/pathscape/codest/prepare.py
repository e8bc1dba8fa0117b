"""From a section and a reference to the markers, the adapted profiles and the three sets of pseudo-spots."""

import logging
from dataclasses import asdict, dataclass

import anndata as ad
import numpy as np
import pandas as pd
from scipy import sparse

from pathscape.codest.adaptation import Platform, adapt
from pathscape.codest.basis import Basis
from pathscape.codest.compositions import SCENARIOS, RealSpots, estimate_cells_per_spot, expected_cells
from pathscape.codest.markers import (
    MarkerStatistics,
    choose_features,
    choose_markers,
    marker_statistics,
    smoothed_profiles,
    type_moments,
)
from pathscape.codest.pseudo_spots import Cells, PseudoSpots, make_pseudo_spots
from pathscape.codest.reference import Reference, choose_cells
from pathscape.codest.settings import CodestSettings
from pathscape.codest.splits import SPLITS, TEST, TRAIN
from pathscape.codest.status import name_of, spot_status
from pathscape.core.counts import blocks, sample_rows, take
from pathscape.core.errors import InputError
from pathscape.core.graphs import nearest_neighbours
from pathscape.core.normalise import shares_of
from pathscape.core.results import FORMAT_VERSION, OK, section_codes

CELLS_PER_SPOT = {"visium": 8.0, "visium_hd": 2.0}
SAMPLED_SPOTS = 1500

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Prepared:
    basis: Basis
    markers: pd.DataFrame
    pseudo_spots: dict[str, ad.AnnData]


def prepare(
    section: ad.AnnData,
    cells: ad.AnnData,
    settings: CodestSettings,
    seed: int,
    cells_per_spot: float | None = None,
) -> Prepared:
    """The test cells take no part in markers or profiles, so that their pseudo-spots are held out."""
    rng = np.random.default_rng(seed)
    shared = sorted(set(section.var_names) & set(cells.var_names))
    usable = np.flatnonzero(spot_status(section, shared, settings.min_counts) == OK)
    sample = sample_rows(usable, SAMPLED_SPOTS, rng)
    spot_counts = take(section, sample, shared)
    reference = choose_cells(cells, shared, settings, rng)
    n_types = len(reference.types)

    known = reference.splits != TEST
    labels, parts = reference.labels[known], blocks(cells, reference.rows[known], shared)
    moments = type_moments(((counts, labels[place]) for counts, place in parts), n_types)
    statistics = marker_statistics(moments)
    features = choose_features(statistics, spot_counts.sum(axis=0) > 0, settings.feature_genes)
    markers = choose_markers(statistics, features, settings)
    genes = [shared[gene] for gene in features]
    if len(genes) < 2:
        raise InputError(
            f"{name_of(section, 'The section')}: shares fewer than two genes with the reference."
        )

    feature_sums = moments.counts[:, features]
    sizes, feature_sizes = ((sums.sum(axis=1) + 1) / moments.cells for sums in (moments.counts, feature_sums))
    profiles = smoothed_profiles(feature_sums, moments.cells)
    counts, beside = spot_counts[:, features].toarray(), neighbours_counts(section, usable, sample, genes)
    platform = adapt(counts, beside, profiles, feature_sizes, settings)
    real = imitate(section, sample, counts, beside, platform, cells_per_spot)
    log.info(
        "%d types, %d features; platform mismatch %.2f, ambient share %.2f, about %.1f cells a spot",
        *(n_types, len(genes), platform.mismatch, platform.ambient.sum(), real.cells.mean()),
    )

    notes = list(reference.notes)
    if unmarked := [name for name, own in zip(reference.types, markers, strict=True) if not own.any()]:
        notes.append(
            f"No gene passes the marker filters for {', '.join(unmarked)}: their shares are less certain."
        )
    for message in reference.warnings + notes:
        log.warning("%s", message)
    basis = Basis(
        types=reference.types,
        genes=genes,
        shared_genes=shared,
        left_out_types=reference.left_out_types,
        warnings=reference.warnings,
        notes=notes,
        split_by=reference.split_by,
        cells_per_spot=float(real.cells.mean()),
        settings=asdict(settings),
        markers=markers,
        reference_profiles=smoothed_profiles(moments.counts, moments.cells),
        reference_cells=reference.cells_per_type,
        reference_counts_per_cell=sizes,
        counts_per_cell=platform.sizes * sizes / feature_sizes,
        mean_counts=counts.mean(axis=0),
        platform=platform,
    )

    pseudo_spots = {}
    featured = Cells(take(cells, reference.rows, genes), reference.labels, reference.donors)
    for split, name in enumerate(SPLITS):
        rows = np.flatnonzero(reference.splits == split)
        size = settings.pseudo_spots // (1 if split == TRAIN else 5)
        made = make_pseudo_spots(
            size, featured.subset(rows), real, profiles, platform, markers, settings, rng
        )
        pseudo_spots[name] = as_anndata(made, name, basis, reference, rows)
        pseudo_spots[name].uns["dropped_as_implausible"] = size - len(made.weights)

    return Prepared(basis, marker_table(basis, statistics, features), pseudo_spots)


def marker_table(basis: Basis, statistics: MarkerStatistics, features: np.ndarray) -> pd.DataFrame:
    """A row for each marker of each type, and for every other feature under the type that it suits best."""
    listed = basis.markers.copy()
    others = np.flatnonzero(~listed.any(axis=0))
    listed[statistics.score[:, features[others]].argmax(axis=0), others] = True
    types, columns = np.nonzero(listed)
    table = pd.DataFrame(
        {
            "cell_type": np.array(basis.types)[types],
            "gene": np.array(basis.genes)[columns],
            "marker": basis.markers[types, columns],
            **{name: values[types, features[columns]] for name, values in vars(statistics).items()},
        }
    )
    return table.sort_values(["cell_type", "marker", "score"], ascending=[True, False, False])


def neighbours_counts(
    section: ad.AnnData, usable: np.ndarray, sample: np.ndarray, genes: list[str]
) -> np.ndarray:
    """The counts of each sampled spot's nearest usable neighbour."""
    points = np.asarray(section.obsm["spatial"])[usable]
    nearest = usable[nearest_neighbours(points, 1, section_codes(section)[usable])[:, 0]]
    rows, places = np.unique(nearest[np.searchsorted(usable, sample)], return_inverse=True)
    return take(section, rows, genes).toarray()[places]


def imitate(
    section: ad.AnnData,
    sample: np.ndarray,
    counts: np.ndarray,
    beside: np.ndarray,
    platform: Platform,
    cells_per_spot: float | None,
) -> RealSpots:
    """A first estimate of the sampled spots' compositions and numbers of cells."""
    amounts = platform.cell_amounts(counts)
    mean_cells = cells_per_spot or CELLS_PER_SPOT.get(str(section.uns.get("platform")))
    if mean_cells is None:
        mean_cells = estimate_cells_per_spot(shares_of(amounts), shares_of(platform.cell_amounts(beside)))
    nuclei = np.asarray(section.obs.get("nuclei", np.full(section.n_obs, np.nan)), dtype=float)[sample]
    counted = np.isfinite(nuclei)
    cells = np.where(counted, nuclei, expected_cells(amounts, mean_cells))
    return RealSpots(shares_of(amounts), cells, counted, counts.sum(axis=1))


def as_anndata(
    made: PseudoSpots, split: str, basis: Basis, reference: Reference, rows: np.ndarray
) -> ad.AnnData:
    obs = pd.DataFrame(
        {
            "donor": pd.Categorical.from_codes(made.donors, reference.donor_names),
            "scenario": pd.Categorical.from_codes(made.scenarios, SCENARIOS),
            "cells": made.numbers.sum(axis=1),
            "library_size": made.counts.sum(axis=1),
            "marker_conflict": made.conflict,
            "weight": made.weights,
        },
        index=[f"{split}_{i}" for i in range(len(made.weights))],
    )
    # Plain arrays, since HDF5 cannot name a column after a type such as T/NK.
    obsm = {"truth": shares_of(made.numbers).astype(np.float32), "members": sparse.csr_matrix(made.members)}
    uns = {
        "format_version": FORMAT_VERSION,
        "cell_types": basis.types,
        "reference_cells": reference.cell_names[rows],
        "split_by": basis.split_by,
    }
    return ad.AnnData(
        sparse.csr_matrix(made.counts), obs, pd.DataFrame(index=basis.genes), uns=uns, obsm=obsm
    )
