include: "functions/baselines.smk"
include: "functions/evaluation.smk"


ruleorder: trained_codest > run_method


rule run_method:
    """One method on one case. Its failure, or passing a limit, is recorded in the output and fails no job."""
    input:
        unpack(case_inputs),
        others=method_files,
    output:
        "results/{dataset}/cases/{case}/methods/{method}.h5ad",
    log:
        "logs/{dataset}/cases/{case}/{method}.job.log",
        tool="logs/{dataset}/cases/{case}/{method}.log",
    conda:
        method_environment
    threads: cores(most=8)
    resources:
        mem_mb=method_memory,
        runtime=method_minutes,
        gpu=method_gpus,
    params:
        code=method_code,
        settings=settings("seed"),
        method=method_description,
        limits=method_limits,
        rerun_for=limits_that_rerun,
    script:
        "../scripts/run_method.py"


rule trained_codest:
    """CoDeST's prediction where the dataset's own model gives it."""
    input:
        unpack(trained_codest_inputs),
    output:
        "results/{dataset}/cases/{case}/methods/codest.h5ad",
    log:
        "logs/{dataset}/cases/{case}/trained_codest.log",
    wildcard_constraints:
        case="section|pseudo_spots",
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=trained_codest_memory,
        runtime=minutes(5, 2),
    params:
        code=code("trained_codest"),
    script:
        "../scripts/trained_codest.py"


rule rctd_table:
    """RCTD's likelihood table (444 MB), computed so that no download is needed."""
    output:
        RCTD_TABLE,
    log:
        "logs/rctd_table.log",
    conda:
        "../../envs/mapping.yaml"
    threads: 1
    resources:
        mem_mb=memory(1500),
        runtime=20,
    params:
        code=code("rctd_table"),
    script:
        "../scripts/rctd_table.py"
