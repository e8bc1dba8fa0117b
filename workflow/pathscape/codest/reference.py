"""The reference cells that are used, with a recorded reason for every type that is not."""

from dataclasses import dataclass

import anndata as ad
import numpy as np
import pandas as pd

from pathscape.codest.settings import CodestSettings
from pathscape.codest.splits import LEAST_CELLS_TO_SPLIT, split_cells, split_donors
from pathscape.codest.status import name_of
from pathscape.core.counts import depths_in, sample_rows
from pathscape.core.errors import InputError
from pathscape.core.graphs import group_rows

SMALL_TYPE = 10


@dataclass(frozen=True)
class Reference:
    rows: np.ndarray  # of the sampled cells, in the file
    labels: np.ndarray
    donors: np.ndarray
    cell_names: np.ndarray
    splits: np.ndarray
    split_by: str
    types: list[str]
    cells_per_type: np.ndarray  # before sampling
    donor_names: list[str]
    left_out_types: list[str]
    warnings: list[str]
    notes: list[str]


def listed(sizes: pd.Series) -> str:
    return ", ".join(f"{name} ({size})" for name, size in sizes.items())


def choose_types(sizes: pd.Series, settings: CodestSettings, file: str) -> tuple[pd.Series, list[str]]:
    """The sizes of the types that stay, and what the user should know about the others."""
    if unknown := sorted(set(settings.exclude_types) - set(sizes.index)):
        raise InputError(
            f"{file}: has no cell type {', '.join(unknown)}. In 'codest.exclude_types', choose from: {listed(sizes)}."
        )
    stays = (sizes >= settings.min_cells_per_type) & ~sizes.index.isin(settings.exclude_types)
    kept, warnings = sizes[stays], []
    if len(kept) < 2 or kept.max() < LEAST_CELLS_TO_SPLIT:
        raise InputError(
            f"{file}: proportions need two cell types, one with {LEAST_CELLS_TO_SPLIT} cells, but the usable ones "
            f"are: {listed(kept) or 'none'}. Check the labels, 'codest.exclude_types' and 'codest.min_cells_per_type'."
        )
    if not stays.all():
        warnings.append(
            f"Left out by 'codest.exclude_types' or 'codest.min_cells_per_type' (usable cells): {listed(sizes[~stays])}."
        )
    if (kept < SMALL_TYPE).any():
        warnings.append(
            f"Types with fewer than {SMALL_TYPE} reference cells have uncertain profiles: "
            f"{listed(kept[kept < SMALL_TYPE])}. 'codest.min_cells_per_type' leaves them out."
        )
    return kept, warnings


def choose_cells(
    data: ad.AnnData, genes: list[str], settings: CodestSettings, rng: np.random.Generator
) -> Reference:
    file = name_of(data, "The reference")
    if "cell_type" not in data.obs:
        raise InputError(
            f"{file}: proportions need cell types. Add a 'cell_type' column to the reference's obs."
        )
    names = data.obs["cell_type"].astype("string")
    usable = names.notna().to_numpy() & (depths_in(data, genes) > 0)
    sizes = pd.Series(usable).groupby(names.to_numpy()).sum()
    kept, warnings = choose_types(sizes, settings, file)
    notes = []
    if not usable.all():
        notes.append(
            f"{(~usable).sum():,} reference cells have no type or no count in a shared gene and are not used."
        )

    labels = np.where(usable, kept.index.get_indexer(names), -1)
    sampled = [sample_rows(rows, settings.max_cells_per_type, rng) for rows in group_rows(labels)]
    rows = np.sort(np.concatenate(sampled))
    rows = rows[labels[rows] >= 0]
    donor_column = data.obs.get("donor", pd.Series(None, data.obs_names, "string"))
    donors, donor_names = pd.factorize(donor_column.iloc[rows].astype("string").fillna("unknown"), sort=True)

    splits, split_by = split_donors(labels[rows], donors, rng), "donor"
    if splits is None:
        splits, split_by = split_cells(labels[rows], rng), "cell"
        cause = (
            "has fewer than three donors"
            if len(donor_names) < 3
            else "cannot spare two donors and keep every type"
        )
        notes.append(
            f"The reference {cause}, so cells were held out, not donors: pseudo-spot scores are optimistic."
        )
    return Reference(
        rows=rows,
        labels=labels[rows],
        donors=donors,
        cell_names=data.obs_names[rows].to_numpy(),
        splits=splits,
        split_by=split_by,
        types=kept.index.tolist(),
        cells_per_type=kept.to_numpy(),
        donor_names=donor_names.tolist(),
        left_out_types=sizes.index.difference(kept.index).tolist(),
        warnings=warnings,
        notes=notes,
    )
