"""The command line that every adapter has, and the preparation that several share."""

import argparse
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import anndata as ad
import numpy as np
import pandas as pd

from pathscape.core.counts import depths_in
from pathscape.core.gene_sets import read_members
from pathscape.core.normalise import row_totals
from pathscape.core.results import OK, input_status
from pathscape.evaluate.cases import read_targets


@dataclass(frozen=True)
class Task:
    section: ad.AnnData
    reference: ad.AnnData
    sets: dict[str, list[str]]  # empty for deconvolution
    wanted: dict[str, list[str]]  # each set's members to impute
    seed: int
    threads: int
    gpu: bool
    settings: dict[str, Any]

    @property
    def shared(self) -> pd.Index:
        return self.section.var_names.intersection(self.reference.var_names)

    @property
    def targets(self) -> pd.Index:
        """The members to impute that the reference has."""
        members = {gene for genes in self.wanted.values() for gene in genes}
        return self.reference.var_names[self.reference.var_names.isin(members)]

    @property
    def device(self) -> str:
        return "cuda" if self.gpu else "cpu"

    def epochs(self, published: int) -> int:
        return max(2, round(published * self.settings.get("training_fraction", 1)))

    def usable(self, genes: pd.Index | None = None) -> tuple[ad.AnnData, ad.AnnData]:
        """Copies of section and reference without the rows that have no count in `genes` (default: the shared)."""
        genes = self.shared if genes is None else genes
        section, reference = (
            data[usable_rows(data, genes)].copy() for data in (self.section, self.reference)
        )
        return section, reference


def usable_rows(data: ad.AnnData, genes: pd.Index) -> np.ndarray:
    return np.flatnonzero((input_status(data) == OK) & (depths_in(data, genes) > 0))


def log_frame(data: ad.AnnData, genes: pd.Index, total: float | None) -> pd.DataFrame:
    """log(1 + counts per `total`), or per the median depth."""
    depth = row_totals(data.X)[:, None]
    scale = (total or np.median(depth)) / np.maximum(depth, 1)
    return pd.DataFrame(np.log1p(data[:, genes].X.toarray() * scale), data.obs_names, genes)


def as_output(values: Any, rows: pd.Index, columns: Any, log_scale: bool = False) -> ad.AnnData:
    return ad.AnnData(
        np.asarray(values, dtype=np.float32),
        pd.DataFrame(index=rows),
        pd.DataFrame(index=pd.Index(list(columns), dtype=object)),
        uns={"log_scale": log_scale},
    )


def main(predict: Callable[[Task], ad.AnnData]) -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("section", help=".h5ad of counts")
    parser.add_argument("reference", help=".h5ad of counts, with obs['cell_type'] for deconvolution")
    parser.add_argument("output", help=".h5ad to write: rows by genes, or by cell types")
    parser.add_argument("--sets", help="for imputation, a table with the columns `set` and `gene`")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--settings", type=json.loads, default={}, help="a JSON object")
    given = parser.parse_args()
    section, reference = ad.read_h5ad(given.section), ad.read_h5ad(given.reference)
    sets, wanted = (read(given.sets) if given.sets else {} for read in (read_members, read_targets))
    task = Task(section, reference, sets, wanted, given.seed, given.threads, given.gpu, given.settings)
    predict(task).write_h5ad(given.output)
