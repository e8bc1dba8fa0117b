from pathlib import Path
from typing import TYPE_CHECKING

from pathscape.job import job

from pathscape.baselines.prediction import Inputs, predict
from pathscape.baselines.records import remember_finish
from pathscape.core.results import write_h5ad

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    gpu, seed = bool(snakemake.resources.get("gpu")), params.settings["seed"]
    inputs = Inputs(files.section, files.reference, files.get("sets"), seed, snakemake.threads, gpu)
    tool_log = Path(snakemake.log.tool)
    prediction = predict(params.method, inputs, params.limits, tool_log)
    write_h5ad(prediction, snakemake.output[0])
    remember_finish(
        prediction.uns["method"]["status"], params.rerun_for, tool_log.with_suffix(".finished.json")
    )
