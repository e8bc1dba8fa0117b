"""One method on one case. Whatever happens to the method, a prediction with a status is the result."""

import json
import logging
import os
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import anndata as ad
import pandas as pd

from pathscape.baselines.limits import Outcome, run_limited
from pathscape.baselines.outputs import as_pathways, as_proportions, in_result_shape, read_output
from pathscape.baselines.records import refuse_stale
from pathscape.core.results import OK
from pathscape.evaluate.cases import read_targets

LIBRARY_FOLDER = Path(__file__).parents[2]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Inputs:
    section: str
    reference: str
    sets: str | None  # None for deconvolution
    seed: int
    threads: int
    gpu: bool


def command_of(method: Mapping[str, Any], inputs: Inputs, output: Path) -> list[str]:
    """No shell reads an outside method's command, so a path stays one word whatever it contains."""
    if "command" in method:
        fields = asdict(inputs) | {"output": output}
        pattern = re.compile(rf"\{{({'|'.join(fields)})\}}")
        return [
            pattern.sub(lambda name: str(fields[name[1]]), word) for word in shlex.split(method["command"])
        ]
    return [
        *(sys.executable, "-m", f"pathscape.baselines.adapters.{method['adapter']}"),
        *(inputs.section, inputs.reference, str(output)),
        *(f"--seed={inputs.seed}", f"--threads={inputs.threads}"),
        f"--settings={json.dumps(method['settings'])}",
        *([f"--sets={inputs.sets}"] if inputs.sets else []),
        *(["--gpu"] if inputs.gpu else []),
    ]


def described(prediction: ad.AnnData, title: str, outcome: Outcome, ours: bool) -> ad.AnnData:
    """Our own output is in a known unit. Any other is also scored in the other units that it may be in."""
    prediction.uns["method"] = {"title": title, "ours": ours, **asdict(outcome)}
    return prediction


def total_cost(benchmark_files: Iterable[str]) -> Outcome:
    """Of jobs that Snakemake measured: their times added, and the largest peak."""
    jobs = pd.concat([pd.read_csv(path, sep="\t", na_values="-") for path in benchmark_files])
    return Outcome(OK, float(jobs["s"].sum()), float(jobs["max_rss"].max()))


def _read_prediction(method: Mapping[str, Any], inputs: Inputs, path: Path, tool_log: Path) -> ad.AnnData:
    if method.get("ours"):
        return ad.read_h5ad(path)
    section, reference = ad.read_h5ad(inputs.section), ad.read_h5ad(inputs.reference)
    if "predictions" in method and path.is_file():
        refuse_stale(path, section.var_names, tool_log.with_suffix(".splits.json"))
    if inputs.sets:
        sets = read_targets(inputs.sets)
        known = [*sets, *set().union(*sets.values()), *section.var_names]
        prediction = as_pathways(read_output(path, section.obs_names, known), section, reference, sets)
    else:
        types = reference.obs["cell_type"].astype(str).unique().tolist()
        prediction = as_proportions(read_output(path, section.obs_names, types), section, reference)
    prediction.uns |= {"seed": inputs.seed, "settings": json.dumps(method, sort_keys=True)}
    return prediction


def _failed(inputs: Inputs, status: str) -> ad.AnnData:
    section = ad.read_h5ad(inputs.section, backed="r")
    prediction = in_result_shape(section, pd.DataFrame(index=section.obs_names))
    prediction.obs["status"] = pd.Series(status, section.obs_names, dtype="category")
    return prediction


def predict(
    method: Mapping[str, Any], inputs: Inputs, limits: Mapping[str, float], tool_log: Path
) -> ad.AnnData:
    """`method` has a `title`, and an `adapter` with its `settings`, a `command` or a file of `predictions`."""
    with tempfile.TemporaryDirectory() as folder:
        if "predictions" in method:
            output, outcome = Path(method["predictions"]), Outcome(OK)
        else:
            output = Path(folder, "output.tsv" if "command" in method else "output.h5ad")
            environment = dict(os.environ)
            if "adapter" in method:
                environment |= {"PYTHONPATH": str(LIBRARY_FOLDER), "TMPDIR": folder, "MPLBACKEND": "agg"}
            outcome = run_limited(command_of(method, inputs, output), environment, tool_log, **limits)
        if outcome.status == OK:
            try:
                prediction = _read_prediction(method, inputs, output, tool_log)
            except Exception as error:  # an outside file can be wrong in any way, and the others must go on
                reason = str(error)
                if "predictions" not in method and output.is_file():  # it may have taken hours
                    kept = shutil.move(output, tool_log.with_suffix(f".output{output.suffix}"))
                    reason = f"{reason.replace(str(output), 'its output')} It is kept as {kept}."
                outcome = replace(outcome, status=f"failed: {reason}")
    if "ModuleNotFoundError" in outcome.status and "adapter" in method:
        outcome = replace(outcome, status=f"{outcome.status}. Run with --software-deployment-method conda.")
    if outcome.status != OK:
        log.warning(
            "%s %s%s",
            method["title"],
            outcome.status,
            "" if "predictions" in method else f" (see {tool_log})",
        )
        prediction = _failed(inputs, outcome.status)
    title = method["title"] + prediction.uns.pop("title_note", "")
    return described(prediction, title, outcome, method.get("ours", False))
