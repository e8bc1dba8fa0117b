# The methods that can join a comparison, and what the rule that runs one needs to know of it.

import copy
import json
import os
import shlex
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from snakemake.exceptions import WorkflowError
from snakemake.settings.types import DeploymentMethod
from snakemake.utils import update_config


class Method(NamedTuple):
    title: str
    task: str
    adapter: str  # a module of pathscape/baselines/adapters
    environment: str = "core"
    changes: dict = {}  # laid over the dataset's settings
    uses_torch: bool = True


RCTD_TABLE = "resources/baselines/rctd_table.npz"
CODEST_AS_PUBLISHED = {"feature_genes": 4000, "hidden_units": 256, "stage2_loss": "kl"} | dict.fromkeys(
    """platform_correction ambient_correction profile_refit cell_size_correction section_compositions
    likelihood_input""".split(),
    False,
)
METHODS = {
    "pasta": Method("PASTA", "imputation", "pasta"),
    "pasta_paper": Method("PASTA, paper's form", "imputation", "pasta", changes={"pasta": {"form": "paper"}}),
    "tangram": Method("Tangram", "imputation", "tangram", "mapping"),
    "tangram_paper": Method(
        "Tangram, PASTA paper's setting", "imputation", "tangram", "mapping", {"tangram": {"lambda_g2": 2}}
    ),
    "spage": Method("SpaGE", "imputation", "spage", "mapping", uses_torch=False),
    "gimvi": Method("gimVI", "imputation", "gimvi", "scvi"),
    "seurat": Method("Seurat", "imputation", "seurat", "seurat", uses_torch=False),
    "stplus": Method("stPlus (CUDA shim)", "imputation", "stplus", "stplus_stdiff"),
    "stdiff": Method("stDiff", "imputation", "stdiff", "stplus_stdiff"),
    "codest": Method("CoDeST", "deconvolution", "codest"),
    "codest_paper": Method(
        "CoDeST, paper's form", "deconvolution", "codest", changes={"codest": CODEST_AS_PUBLISHED}
    ),
    "nnls": Method("NNLS", "deconvolution", "nnls", uses_torch=False),
    "rctd": Method("RCTD (Python port)", "deconvolution", "rctd", "mapping", {"table": RCTD_TABLE}),
    "flashdeconv": Method("FlashDeconv", "deconvolution", "flashdeconv", "mapping", uses_torch=False),
    "cell2location": Method("cell2location", "deconvolution", "cell2location", "scvi"),
    "destvi": Method("DestVI", "deconvolution", "destvi", "scvi"),
    "stereoscope": Method("Stereoscope", "deconvolution", "stereoscope", "scvi"),
}
ALWAYS_RUN = {"imputation": ["pasta"], "deconvolution": ["codest", "nnls"]}
ADAPTER_SETTINGS = {
    "pasta": ["pasta", "resolution"],
    "codest": ["codest"],
    "cell2location": ["cells_per_spot"],
}
TRAINED_IN_EPOCHS = ["tangram", "gimvi", "stplus", "stdiff", "cell2location", "destvi", "stereoscope"]
RESERVED_NAMES = {*METHODS, *(method.title.lower() for method in METHODS.values())}


def outside_methods(dataset):
    methods = setting(dataset, "outside_methods")
    for name in methods:
        if name.lower() in RESERVED_NAMES:
            raise config_error(["outside_methods"], f"'{name}' is a built-in method. Choose another name.")
        try:
            shlex.split(methods[name].get("command", ""))
        except ValueError as error:
            raise config_error(["outside_methods", name, "command"], f"{error}. Correct its quotes.")
    return methods


def compared_methods(dataset, task):
    named = [name for name in setting(dataset, "baselines") if METHODS[name].task == task]
    outside = [name for name, method in outside_methods(dataset).items() if method["task"] == task]
    return [*ALWAYS_RUN[task], *named, *outside]


def built_in(wildcards):
    """The method, or None for one of the user's."""
    if wildcards.method not in METHODS and wildcards.method not in outside_methods(wildcards.dataset):
        raise WorkflowError(f"There is no method '{wildcards.method}'. Choose from: {', '.join(METHODS)}.")
    return METHODS.get(wildcards.method)


def method_description(wildcards):
    """What pathscape.baselines.prediction.predict takes. It holds only the settings that this method uses."""
    dataset, method = wildcards.dataset, built_in(wildcards)
    if method is None:
        given = dict(outside_methods(dataset)[wildcards.method], title=wildcards.method)
        if "predictions" in given:
            path = given["predictions"].replace("{dataset}", dataset).replace("{case}", wildcards.case)
            given["predictions"] = os.path.expanduser(path)
        return given
    chosen = {key: copy.deepcopy(setting(dataset, key)) for key in ADAPTER_SETTINGS.get(method.adapter, [])}
    update_config(chosen, method.changes)
    title, fraction = method.title, setting(dataset, "comparison.training_fraction")
    if method.adapter in TRAINED_IN_EPOCHS and fraction < 1:
        title, chosen["training_fraction"] = f"{title} (shortened to {100 * fraction:g}%)", fraction
    if method.adapter == "pasta":
        chosen["memory_gb"] = setting(dataset, "comparison.memory_gb")
    return {
        "title": title,
        "adapter": method.adapter,
        "settings": chosen,
        "ours": method.adapter in ("pasta", "codest"),
    }


def method_files(wildcards):
    """A file of predictions that is not there yet becomes a status, and joins the table once it is."""
    described = method_description(wildcards)
    if "predictions" in described:
        return [path for path in [described["predictions"]] if os.path.isfile(path)]
    # Without its package the table cannot be made, and the adapter says what is missing.
    with_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
    return [RCTD_TABLE] if described.get("adapter") == "rctd" and (with_conda or find_spec("rctd")) else []


def method_limits(wildcards, input=None):
    """Snakemake reruns nothing for a change of a `params` function that takes `input`."""
    return {key: setting(wildcards.dataset, f"comparison.{key}") for key in ("minutes", "memory_gb")}


def limits_that_rerun(wildcards):
    """A method that has finished keeps the limits that it ran under, so raising them for another spares it."""
    finished = Path("logs", wildcards.dataset, "cases", wildcards.case, f"{wildcards.method}.finished.json")
    return json.loads(finished.read_bytes()) if finished.exists() else method_limits(wildcards)


def method_environment(wildcards):
    method = built_in(wildcards)
    return f"../../envs/{method.environment if method else 'core'}.yaml"


def method_code(wildcards):
    method, folder = built_in(wildcards), "pathscape/baselines/adapters"
    files = [f"{folder}/{method.adapter}.py"] if method else []
    return code_digest(
        "run_method", (*files, *([f"{folder}/seurat.R"] if wildcards.method == "seurat" else []))
    )


def method_gpus(wildcards):
    method = built_in(wildcards)
    return gpus(wildcards) if method is None or method.uses_torch else None


def is_light(wildcards):
    """Our sparse methods, whose needs follow their input. Any other asks for all that it is allowed."""
    method = built_in(wildcards)
    return method is not None and method.environment == "core" and wildcards.method != "pasta_paper"


def method_memory(wildcards, input, attempt):
    if is_light(wildcards):
        return memory(850 if built_in(wildcards).uses_torch else 500, inputs=2.5, sets=8)(
            wildcards, input, attempt
        )
    return int(1024 * method_limits(wildcards)["memory_gb"] + 1000)


def method_minutes(wildcards, input, attempt):
    if is_light(wildcards):
        return minutes(15, 30)(wildcards, input, attempt)
    return int(method_limits(wildcards)["minutes"] + 10)
