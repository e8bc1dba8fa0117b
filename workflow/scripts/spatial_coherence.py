from typing import TYPE_CHECKING

from pathscape.job import job

import anndata as ad
import pandas as pd

from pathscape.core.files import write_table
from pathscape.evaluate.coherence import coherence_rows

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    files, seed = snakemake.input, snakemake.params.settings["seed"]
    section = ad.read_h5ad(files.spatial)
    tables = [
        coherence_rows(section, ad.read_h5ad(path), kind, seed)
        for kind in ("proportions", "programs")
        for path in files.get(kind, [])
    ]
    write_table(pd.concat(tables, ignore_index=True), snakemake.output[0])
