rule imputation_cases:
    """The section without a third of its genes, and the PASTA paper's in-sample protocol."""
    input:
        spatial="results/{dataset}/spatial.h5ad",
        reference="results/{dataset}/inputs/reference.h5ad",
        sets="results/{dataset}/inputs/gene_sets.tsv",
    output:
        sections=expand("results/{{dataset}}/cases/{case}/section.h5ad", case=PROTOCOLS),
        sets=expand("results/{{dataset}}/cases/{case}/sets.tsv", case=PROTOCOLS),
        truths=expand("results/{{dataset}}/cases/{case}/truth.h5ad", case=PROTOCOLS),
    log:
        "logs/{dataset}/imputation_cases.log",
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(450, section=1.6, sets=8),
        runtime=minutes(5, 2),
    params:
        code=code("imputation_cases"),
        settings=settings("seed", "comparison.cells"),
    script:
        "../scripts/imputation_cases.py"


rule section_truth:
    """The section's true shares, if it has any, and its markers' activity."""
    input:
        spatial="results/{dataset}/spatial.h5ad",
        basis=codest_basis,
        table=truth_table,
    output:
        "results/{dataset}/cases/section/truth.h5ad",
    log:
        "logs/{dataset}/section_truth.log",
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(450, section=0.3, rows=2),
        runtime=minutes(5, 2),
    params:
        code=code("section_truth"),
    script:
        "../scripts/section_truth.py"


rule pseudo_spot_case:
    """CoDeST's test pseudo-spots, with a reference that lacks their cells."""
    input:
        reference="results/{dataset}/inputs/reference.h5ad",
        basis="results/{dataset}/codest/basis.safetensors",
        test="results/{dataset}/codest/pseudo_spots/test.h5ad",
    output:
        section="results/{dataset}/cases/pseudo_spots/section.h5ad",
        reference="results/{dataset}/cases/pseudo_spots/reference.h5ad",
        truth="results/{dataset}/cases/pseudo_spots/truth.h5ad",
    log:
        "logs/{dataset}/pseudo_spot_case.log",
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(450, reference=3),
        runtime=minutes(5, 2),
    params:
        code=code("pseudo_spot_case"),
    script:
        "../scripts/pseudo_spot_case.py"


rule hidden_marker_case:
    """The section without half of each type's best markers."""
    input:
        spatial="results/{dataset}/spatial.h5ad",
        basis=codest_basis,
    output:
        section="results/{dataset}/cases/hidden_markers/section.h5ad",
        truth="results/{dataset}/cases/hidden_markers/truth.h5ad",
    log:
        "logs/{dataset}/hidden_marker_case.log",
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(450, section=3),
        runtime=minutes(5, 2),
    params:
        code=code("hidden_marker_case"),
    script:
        "../scripts/hidden_marker_case.py"


rule score_case:
    """Every method's prediction, and the nulls, against the case's truth."""
    input:
        truth="results/{dataset}/cases/{case}/truth.h5ad",
        predictions=case_predictions,
        cell_types=case_cell_types,
    output:
        scores="results/{dataset}/cases/{case}/scores.tsv",
        details="results/{dataset}/cases/{case}/details.tsv",
        notes="results/{dataset}/cases/{case}/notes.tsv",
    log:
        "logs/{dataset}/cases/{case}/score_case.log",
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(500, inputs=5, rows=0.4),
        runtime=minutes(10, 20),
    params:
        code=code("score_case"),
    script:
        "../scripts/score_case.py"


rule summarise_imputation:
    """Scores by set and by cell type, and the tests between methods."""
    input:
        truth="results/{dataset}/cases/hidden_genes/truth.h5ad",
        scores=expand("results/{{dataset}}/cases/{case}/scores.tsv", case=PROTOCOLS),
        details=expand("results/{{dataset}}/cases/{case}/details.tsv", case=PROTOCOLS),
    output:
        by_set="results/{dataset}/evaluation/hidden_genes.tsv",
        summary="results/{dataset}/evaluation/imputation.tsv",
        by_cell_type="results/{dataset}/evaluation/imputation_by_cell_type.tsv",
        tests="results/{dataset}/evaluation/wilcoxon.tsv",
    log:
        "logs/{dataset}/summarise_imputation.log",
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(500, inputs=5),
        runtime=minutes(5, 5),
    params:
        code=code("summarise_imputation"),
    script:
        "../scripts/summarise_imputation.py"


rule spatial_coherence:
    """Moran's I, its permutation test and Boundary Delta of every method's proportions, and of the programs."""
    input:
        unpack(coherence_maps),
        spatial="results/{dataset}/spatial.h5ad",
    output:
        "results/{dataset}/evaluation/spatial.tsv",
    log:
        "logs/{dataset}/spatial_coherence.log",
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(500, section=5, rows=3),
        runtime=minutes(15, 240),
    params:
        code=code("spatial_coherence"),
        settings=settings("seed"),
    script:
        "../scripts/spatial_coherence.py"


rule comparison:
    """Every method's scores on one dataset."""
    input:
        case_tables("scores"),
    output:
        "results/{dataset}/comparison.tsv",
    log:
        "logs/{dataset}/comparison.log",
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(400, inputs=10),
        runtime=minutes(2, 1),
    params:
        code=code("comparison"),
    script:
        "../scripts/comparison.py"


rule report_comparison:
    """The comparison's figure, and its part of the report."""
    input:
        spatial="results/{dataset}/spatial.h5ad",
        comparison="results/{dataset}/comparison.tsv",
        notes=case_tables("notes"),
        tests=imputation_tests,
    output:
        html="results/{dataset}/report/comparison.html",
        figure=report(
            "results/{dataset}/figures/comparison.png", category="{dataset}", subcategory="Comparison"
        ),
    log:
        "logs/{dataset}/report_comparison.log",
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(520, rows=0.4),
        runtime=minutes(5, 1),
    params:
        code=code("report_comparison"),
    script:
        "../scripts/report_comparison.py"
