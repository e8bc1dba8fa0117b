# The kinds of case, and which of them a dataset's comparison holds. docs/evaluation.md says how to add one.

import os
from collections.abc import Callable
from typing import NamedTuple

from snakemake.exceptions import WorkflowError


class Case(NamedTuple):
    task: str
    borrowed: dict = {}  # files that are the dataset's own, so that the case holds no copy
    methods: Callable = compared_methods  # of the dataset and the task


SAME_SECTION = {"section.h5ad": "spatial.h5ad"}
SAME_REFERENCE = {"reference.h5ad": "inputs/reference.h5ad"}
PROTOCOLS = ["hidden_genes", "in_sample"]


def section_methods(dataset, task):
    """A saved model can be applied without the reference that every other method needs."""
    return compared_methods(dataset, task) if setting(dataset, "reference") else ["codest"]


CASES = {
    "hidden_genes": Case("imputation", SAME_REFERENCE),
    "in_sample": Case("imputation", SAME_REFERENCE),
    "all_genes": Case("imputation", SAME_SECTION | SAME_REFERENCE | {"sets.tsv": "inputs/gene_sets.tsv"}),
    "section": Case("deconvolution", SAME_SECTION | SAME_REFERENCE, section_methods),
    "pseudo_spots": Case("deconvolution"),
    "hidden_markers": Case("deconvolution", SAME_REFERENCE),
}


def kind_of(wildcards):
    """The first part of a case's name says its kind, as in `kind/size_200/repeat_1`."""
    kind = wildcards.case.split("/")[0]
    if kind not in CASES:
        raise WorkflowError(f"There is no case '{kind}'. Choose from: {', '.join(CASES)}.")
    return CASES[kind]


def case_inputs(wildcards):
    kind = kind_of(wildcards)
    names = ["section.h5ad", "reference.h5ad", *(["sets.tsv"] if kind.task == "imputation" else [])]
    paths = {name: kind.borrowed.get(name, f"cases/{wildcards.case}/{name}") for name in names}
    return {name.split(".")[0]: f"results/{wildcards.dataset}/{path}" for name, path in paths.items()}


def case_predictions(wildcards):
    kind, folder = kind_of(wildcards), f"results/{wildcards.dataset}/cases/{wildcards.case}"
    return [f"{folder}/methods/{name}.h5ad" for name in kind.methods(wildcards.dataset, kind.task)]


def case_cell_types(wildcards):
    """They only group the scores, so corrected labels rerun no method."""
    annotated = wildcards.case in PROTOCOLS and setting(wildcards.dataset, "resolution") == "cell"
    return f"results/{wildcards.dataset}/annotation.tsv" if annotated else []


def codest_basis(wildcards):
    saved = setting(wildcards.dataset, "codest.model")
    return codest_model(wildcards) if saved else f"results/{wildcards.dataset}/codest/basis.safetensors"


def truth_table(wildcards):
    table = setting(wildcards.dataset, "comparison.truth")
    return os.path.expanduser(local_path(table, wildcards.dataset)) if table else []


def trained_codest_inputs(wildcards):
    folder = f"results/{wildcards.dataset}"
    if wildcards.case == "section":
        return {"result": f"{folder}/proportions.h5ad", "costs": codest_costs(wildcards)}
    return {
        "model": f"{folder}/codest/stage2.safetensors",
        "section": f"{folder}/cases/pseudo_spots/section.h5ad",
        "costs": [f"{folder}/codest/cost/{step}.tsv" for step in ("prepare", "stage1", "stage2")],
    }


def trained_codest_memory(wildcards, input, attempt):
    return memory(450 if wildcards.case == "section" else 750, inputs=3)(wildcards, input, attempt)


def compared_cases(dataset):
    """Those of the dataset's analyses; failing any, those that suit its resolution."""
    spots = setting(dataset, "resolution") == "spot"
    cases = PROTOCOLS if runs(dataset, "pathways") or not spots else []
    if runs(dataset, "proportions") or not cases:
        cases = [*cases, "section"]
        cases += [] if setting(dataset, "codest.model") else ["pseudo_spots"]
        cases += ["hidden_markers"] if setting(dataset, "comparison.hide_markers") else []
    return cases


def case_tables(name):
    return lambda wildcards: [
        f"results/{wildcards.dataset}/cases/{case}/{name}.tsv" for case in compared_cases(wildcards.dataset)
    ]


def coherence_maps(wildcards):
    dataset, maps = wildcards.dataset, {}
    if runs(dataset, "proportions"):
        methods = section_methods(dataset, "deconvolution")
        maps["proportions"] = [f"results/{dataset}/cases/section/methods/{name}.h5ad" for name in methods]
    if runs(dataset, "programs"):
        maps["programs"] = [f"results/{dataset}/programs.h5ad"]
    if not maps:
        raise config_error(
            ["datasets", dataset], "evaluation/spatial.tsv needs proportions or programs in 'analyses'."
        )
    return maps


def imputation_tests(wildcards):
    imputed = "hidden_genes" in compared_cases(wildcards.dataset)
    return f"results/{wildcards.dataset}/evaluation/wilcoxon.tsv" if imputed else []
