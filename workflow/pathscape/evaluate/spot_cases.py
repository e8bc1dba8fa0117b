"""The cases of deconvolution that a dataset gives: its own section, and CoDeST's held-out pseudo-spots."""

from pathlib import Path

import anndata as ad
import numpy as np
import pandas as pd

from pathscape.codest.basis import Basis
from pathscape.core.counts import depths_in, sample_rows, take
from pathscape.core.errors import InputError
from pathscape.core.normalise import standardise
from pathscape.core.results import OK, input_status
from pathscape.evaluate.cases import deconvolution_truth
from pathscape.evaluate.notes import counted
from pathscape.evaluate.value_tables import read_values, type_columns
from pathscape.io.names import column_keys

MARKERS_PER_TYPE = 20
LEAST_FOLD = 2
FEWEST_COUNTS = 20
MOST_SPOTS = 50_000


def _reference_cells(basis: Basis) -> pd.Series:
    return pd.Series(basis.reference_cells, basis.types)


def given_shares(section: ad.AnnData, table: str | None, types: list[str]) -> dict[str, pd.DataFrame]:
    """The user's table, or else obsm["truth"], of shares or numbers of cells. Without either, nothing."""
    if table:
        truth = type_columns(read_values(Path(table), section.obs_names, types), types, table)
        if (truth < 0).any(axis=None) or np.isinf(truth).any(axis=None):
            raise InputError(f"{table}: a truth holds shares or numbers of cells, none negative or infinite.")
    elif "truth" in section.obsm:
        truth = (
            pd.DataFrame(section.obsm["truth"], section.obs_names).select_dtypes("number").rename(columns=str)
        )
        truth = truth.rename(columns=dict(zip(column_keys(types), types, strict=True)))
        if not truth.columns.isin(types).any():
            return {"truth": truth.iloc[:0, :0]}
    else:
        return {}
    return {"truth": truth[truth.sum(axis=1) > 0].dropna(axis=1, how="all").fillna(0)}


def truth_note(truth: pd.DataFrame, spots: pd.Index, types: list[str]) -> str:
    """Where the true shares do not cover the section's spots or match the reference's types."""
    foreign, absent = truth.columns.difference(types), pd.Index(types).difference(truth.columns)
    return (
        counted(spots.difference(truth.index, sort=False), len(spots), "spots are not scored")
        + counted(absent, len(types), "types of the reference have no column and count as 0")
        + counted(foreign, truth.shape[1], "types are not in the reference, so every method misses them")
    ).strip()


def specific_genes(basis: Basis, eligible: np.ndarray) -> dict[str, list[str]]:
    """Each type's best eligible genes, among those at least twice as high in it as in any other type."""
    profiles = basis.reference_profiles
    fold = profiles / np.sort(profiles, axis=0)[-2]
    score = np.where(eligible & (fold >= LEAST_FOLD), np.log(fold) * np.sqrt(profiles), 0)
    best = np.argsort(-score, axis=1, kind="stable")[:, :MARKERS_PER_TYPE]
    return {
        name: [basis.shared_genes[gene] for gene in genes if row[gene] > 0]
        for name, genes, row in zip(basis.types, best, score, strict=True)
    }


def marker_activity(section: ad.AnnData, markers: dict[str, list[str]]) -> pd.DataFrame:
    """The mean of each type's z-scored, log-normalised markers. A type with none detected has no column."""
    depth = depths_in(section, section.var_names)
    usable = np.flatnonzero((input_status(section) == OK) & (depth >= FEWEST_COUNTS))
    rows = sample_rows(usable, MOST_SPOTS, np.random.default_rng(0))
    genes, activity = pd.Index([gene for named in markers.values() for gene in named]).unique(), {}
    if len(rows) and len(genes):
        counts, scale = take(section, rows, genes), np.median(depth[rows]) / depth[rows, None]
        for name, named in markers.items():
            values = counts[:, genes.get_indexer(named)].toarray()
            if values.any():
                activity[name] = standardise(np.log1p(values * scale)[:, values.any(axis=0)]).mean(axis=1)
    return pd.DataFrame(activity, section.obs_names[rows])


def section_truth(section: ad.AnnData, basis: Basis, table: str | None) -> ad.AnnData:
    trained = {
        name: np.array(basis.genes)[row].tolist()
        for name, row in zip(basis.types, basis.markers, strict=True)
    }
    unused = specific_genes(basis, ~pd.Index(basis.shared_genes).isin(basis.genes))
    activities = {"markers_in_sample": marker_activity(section, trained)}
    if any(unused.values()):
        activities["markers_unused"] = marker_activity(section, unused)
    types = basis.types + basis.left_out_types
    shares = given_shares(section, table, types)
    truth = deconvolution_truth(_reference_cells(basis), shares, activities)
    if len(shares.get("truth", [])):
        truth.uns["note"] = truth_note(shares["truth"], section.obs_names, types)
    return truth


def hidden_marker_case(section: ad.AnnData, basis: Basis) -> tuple[ad.AnnData, ad.AnnData]:
    """The section without every second of each type's best markers, and their activity."""
    best = specific_genes(basis, np.ones(len(basis.shared_genes), dtype=bool))
    hidden = {name: genes[1::2] for name, genes in best.items()}
    truth = deconvolution_truth(
        _reference_cells(basis), {}, {"markers_hidden": marker_activity(section, hidden)}
    )
    return section[
        :, ~section.var_names.isin([gene for genes in hidden.values() for gene in genes])
    ].copy(), truth


def pseudo_spot_case(
    test: ad.AnnData, reference: ad.AnnData, basis: Basis
) -> tuple[ad.AnnData, ad.AnnData, ad.AnnData]:
    """Section, reference and truth. The reference loses the held-out cells, and all that a held-out donor gave."""
    held_out = reference.obs_names.isin(test.uns["reference_cells"])
    if basis.split_by == "donor":
        held_out = reference.obs["donor"].isin(reference.obs["donor"][held_out]).to_numpy()
    kept = ~held_out & reference.obs["cell_type"].astype(str).isin(basis.types).to_numpy()
    grid = np.column_stack(np.divmod(np.arange(test.n_obs), int(np.sqrt(test.n_obs)))).astype(float)
    section = ad.AnnData(test.X, test.obs[[]], test.var, {"without_positions": True}, obsm={"spatial": grid})
    shares = pd.DataFrame(test.obsm["truth"], test.obs_names, basis.types)
    truth = deconvolution_truth(_reference_cells(basis), {f"pseudo_spots_held_out_{basis.split_by}s": shares})
    return section, reference[kept, basis.genes].copy(), truth
