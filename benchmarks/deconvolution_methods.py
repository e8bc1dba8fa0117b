"""Every method on one folder that holds spatial.h5ad and reference.h5ad. Peers' results are kept between runs."""

import json
import os
from pathlib import Path

import anndata as ad
import numpy as np
import pandas as pd
import torch

from benchmarks.harness import REPOSITORY, Cost, run_adapter, run_peer
from pathscape.codest.basis import Basis
from pathscape.codest.pipeline import train_model
from pathscape.codest.predict import proportions
from pathscape.codest.settings import CodestSettings
from pathscape.core.counts import take
from pathscape.evaluate.deconvolution import nnls

CACHE = Path(os.environ.get("PATHSCAPE_CACHE", REPOSITORY / "results" / "benchmarks")) / "deconvolution"


def read_case(folder: Path) -> tuple[ad.AnnData, ad.AnnData]:
    return ad.read_h5ad(folder / "spatial.h5ad"), ad.read_h5ad(folder / "reference.h5ad")


def codest(spots: ad.AnnData, cells: ad.AnnData, seed: int, **changes: object) -> tuple[ad.AnnData, Basis]:
    settings = CodestSettings(**changes)  # type: ignore[arg-type]
    model = train_model(spots, cells, settings, seed)
    return proportions(model, spots, settings.min_counts, seed, torch.device("cpu"))[0], model.basis


def time_peer(tool: str, spatial: Path, reference: Path, output: Path) -> Cost:
    """RCTD's likelihood table is made beforehand, once, and is not part of its cost."""
    table = CACHE / "rctd_table.npz"
    if not table.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        run_peer("rctd_table", table)
    return run_adapter(tool, spatial, reference, output, "--settings", json.dumps({"table": str(table)}))


def row_shares(weights: pd.DataFrame) -> pd.DataFrame:
    return weights.div(weights.sum(axis=1).to_numpy(), axis=0)


def peer(tool: str, folder: Path) -> pd.DataFrame:
    output = CACHE / f"{folder.name}.{tool}.h5ad"
    if not output.exists():
        time_peer(tool, folder / "spatial.h5ad", folder / "reference.h5ad", output)
    return row_shares(ad.read_h5ad(output).to_df())


def marker_nnls(spots: ad.AnnData, basis: Basis) -> pd.DataFrame:
    markers = pd.Index(basis.genes)[basis.markers.any(axis=0)]
    profiles = basis.reference_profiles[:, pd.Index(basis.shared_genes).get_indexer(markers)]
    return pd.DataFrame(
        nnls(take(spots, np.arange(spots.n_obs), markers), profiles), spots.obs_names, basis.types
    )


def baselines(folder: Path, spots: ad.AnnData, basis: Basis) -> dict[str, pd.DataFrame]:
    """Each one's shares of RNA, then those as shares of cells."""
    rna = {tool: peer(tool, folder) for tool in ("rctd", "flashdeconv")} | {"nnls": marker_nnls(spots, basis)}
    sizes = pd.Series(basis.reference_counts_per_cell, basis.types)
    return rna | {f"{name}_per_cell": row_shares(shares / sizes) for name, shares in rna.items()}
