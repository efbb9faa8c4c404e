rule tabulate_study:
    """One study's statistics and claims."""
    input:
        job_inputs,
    output:
        directory(f"{WORK}/studies/{{name}}"),
    log:
        f"{RESULTS}/logs/studies/{{name}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/studies/{{name}}.tsv"
    conda:
        "../envs/dprime.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=20,
    params:
        steps=job_steps,
        code=job_code,
        title=job_title,
    message:
        "Tabulate {params.title}"
    script:
        "../workflow/scripts/run_steps.py"


rule merge_tables:
    """The tables of all the studies in force."""
    input:
        [PLAN.folder(study.tables) for study in PLAN.studies.values()],
    output:
        [f"{RESULTS}/tables/{table}.csv" for table in TABLES],
    log:
        f"{RESULTS}/logs/merge_tables.log",
    benchmark:
        f"{RESULTS}/benchmarks/merge_tables.tsv"
    conda:
        "../envs/dprime.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        studies=[study.tables.name for study in PLAN.studies.values()],
        code=fingerprint(["dprime.tables.files"]),
    message:
        "Merge the tables"
    script:
        "../workflow/scripts/merge_tables.py"
