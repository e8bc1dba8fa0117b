"""From whatever a method wrote to the shape of our own results."""

from collections.abc import Sequence
from pathlib import Path

import anndata as ad
import numpy as np
import pandas as pd

from pathscape import __version__
from pathscape.core.counts import depths_in
from pathscape.core.errors import InputError
from pathscape.core.gene_sets import GeneSets, membership
from pathscape.core.normalise import row_totals
from pathscape.core.results import CARRIED_OBS, CARRIED_UNS, FORMAT_VERSION, OK, input_status
from pathscape.evaluate.notes import counted
from pathscape.evaluate.value_tables import read_values, respelled, type_columns
from pathscape.io.spelling import examples

PER = 10_000
NO_PREDICTION = "no prediction from this method"


def read_output(path: Path, names: pd.Index, known: Sequence[str]) -> ad.AnnData:
    """`known` are the names that its columns may have."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file of predictions.")
    if path.suffix != ".h5ad":
        return ad.AnnData(read_values(path, names, known))
    output = ad.read_h5ad(path)
    output.var_names = respelled(output.var_names, known)
    return output


def _aligned(output: ad.AnnData, section: ad.AnnData) -> pd.DataFrame:
    if not output.obs_names.isin(section.obs_names).any():
        raise InputError(
            f"no row of the predictions is named as in the section (such as {section.obs_names[0]})."
        )
    return output.to_df().reindex(section.obs_names)


def _filled(values: pd.DataFrame) -> pd.DataFrame:
    """An empty cell is 0. A row that is empty, or not finite, is no prediction."""
    usable = values.notna().any(axis=1) & ~np.isinf(values).any(axis=1)
    if not usable.any():
        raise InputError("no row of the predictions holds finite numbers.")
    return values.fillna(0).where(usable, axis=0)


def _with_note(result: ad.AnnData, left_out: str) -> ad.AnnData:
    unanswered = result.obs_names[result.obs["status"] == NO_PREDICTION]
    result.uns["note"] = (counted(unanswered, result.n_obs, "rows have no prediction") + left_out).strip()
    return result


def in_result_shape(section: ad.AnnData, values: pd.DataFrame) -> ad.AnnData:
    """A row that lacks any value lacks all, and says so."""
    missing, status = values.isna().any(axis=1).to_numpy(), input_status(section)
    status[missing & (status == OK)] = NO_PREDICTION
    obs = section.obs[[column for column in CARRIED_OBS if column in section.obs]]
    uns = {key: section.uns[key] for key in CARRIED_UNS if key in section.uns}
    return ad.AnnData(
        np.where(missing[:, None], np.nan, values).astype(np.float32),
        obs.assign(status=pd.Categorical(status)),
        pd.DataFrame(index=values.columns.astype(object)),
        uns | {"format_version": FORMAT_VERSION, "versions": {"pathscape": __version__}},
        obsm={"spatial": np.asarray(section.obsm["spatial"])},
    )


def as_pathways(output: ad.AnnData, section: ad.AnnData, reference: ad.AnnData, sets: GeneSets) -> ad.AnnData:
    """Columns are sets, or genes to be summed. One factor, from the reference, gives them our unit on average."""
    by_set = set(sets) <= set(output.var_names)
    parts = {name: [name] for name in sets} if by_set else sets
    wanted = pd.Index(sorted(set().union(*parts.values())))
    values = _aligned(output, section).loc[:, output.var_names.isin(wanted)].dropna(axis=1, how="all")
    summing = membership(parts, values.columns)
    if lacking := [name for name, found in zip(sets, summing.sum(axis=0), strict=True) if not found]:
        unnamed = [name for name in lacking if name not in output.var_names]
        raise InputError(
            f"the predictions have no value for the set {examples(unnamed or lacking)}. Give a column for every "
            f"set, or columns of genes. They have {examples(output.var_names)}."
        )
    own, log_scale = _filled(values).to_numpy(), output.uns.get("log_scale", False)
    sums = (np.expm1(own) if log_scale else own) @ summing
    totals = row_totals(reference.X.T)
    shared_total = totals[reference.var_names.isin(section.var_names)].sum()
    expected = PER * (totals @ membership(sets, reference.var_names)).sum() / shared_total
    level = np.nanmean(sums, axis=0).sum()
    scaled = sums * (expected / level if level > 0 else 1)
    result = in_result_shape(section, pd.DataFrame(scaled, columns=list(sets)))
    result.obs["depth"] = row_totals(section.X)
    if log_scale:
        result.layers["log_sum"] = own @ summing
    return _with_note(result, counted(wanted.difference(values.columns), len(wanted), "genes count as 0"))


def as_proportions(output: ad.AnnData, section: ad.AnnData, reference: ad.AnnData) -> ad.AnnData:
    depth = pd.Series(depths_in(reference, section.var_names))
    counts_per_cell = depth.groupby(reference.obs["cell_type"].astype(str).to_numpy()).mean()
    types = counts_per_cell.index
    values = type_columns(_aligned(output, section), types, "the predictions").dropna(axis=1, how="all")
    if len(unknown := values.columns.difference(types)):
        raise InputError(
            f"the predictions give shares to {examples(unknown)}. Remove or rename such columns: the reference's "
            f"types are {examples(types, 40)}."
        )
    shares = _filled(values).reindex(columns=types, fill_value=0).clip(lower=0)
    result = in_result_shape(section, shares.div(shares.sum(axis=1), axis=0))
    result.var["counts_per_cell"] = counts_per_cell
    return _with_note(result, counted(types.difference(values.columns), len(types), "types count as 0"))
