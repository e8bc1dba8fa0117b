from typing import TYPE_CHECKING

from pathscape.job import job

import anndata as ad

from pathscape.annotate.saved import read_annotation
from pathscape.core.files import write_table
from pathscape.evaluate.imputation import score_imputation
from pathscape.evaluate.notes import gather_notes
from pathscape.evaluate.share_scores import score_deconvolution

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    files = snakemake.input
    truth = ad.read_h5ad(files.truth)
    if files.cell_types:
        truth.obs["cell_type"] = read_annotation(files.cell_types)["cell_type"]
    score = score_imputation if truth.uns["task"] == "imputation" else score_deconvolution
    scores, details = score(truth, map(ad.read_h5ad, files.predictions))
    write_table(scores, snakemake.output.scores)
    write_table(details, snakemake.output.details)
    write_table(
        gather_notes(snakemake.wildcards.case, [files.truth, *files.predictions]), snakemake.output.notes
    )
