"""The rows of evaluation/spatial.tsv: how coherent and how sharp each method's maps are."""

import anndata as ad
import numpy as np
import pandas as pd
from scipy import sparse

from pathscape.core.results import OK, section_codes
from pathscape.evaluate.spatial import SCORING_NEIGHBOURS, spatial_scores

PERMUTATIONS = 999
COLUMNS = ["result", "method", "status", "name", "rows", "morans_i", "p", "boundary_delta"]


def coherence_rows(section: ad.AnnData, result: ad.AnnData, kind: str, seed: int) -> pd.DataFrame:
    """Each map of `result`, on the rows that have an estimate. A method that failed gets one row."""
    method = result.uns.get("method", {"title": "pathscape", "status": OK})
    rows = np.flatnonzero(result.obs["status"] == OK)
    table = pd.DataFrame({"name": result.var_names if method["status"] == OK else [""]})
    if len(rows) > SCORING_NEIGHBOURS and result.n_vars:
        counts = sparse.csr_array(section.X[rows])
        places = np.asarray(section.obsm["spatial"])[rows], section_codes(section)[rows]
        table = table.assign(
            **spatial_scores(result.X[rows], counts, *places, SCORING_NEIGHBOURS, PERMUTATIONS, seed)
        )
    described = table.assign(result=kind, method=method["title"], status=method["status"], rows=len(rows))
    return described.reindex(columns=COLUMNS)
