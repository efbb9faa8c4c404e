rule check_reader_images:
    """Whether the images that human readers saw are still those of the study."""
    input:
        backgrounds=made_for("backgrounds"),
        images=made_for("images"),
        restorer=made_for("restorer"),
    output:
        check=directory(f"{WORK}/reader_checks/{{name}}"),
    log:
        f"{RESULTS}/logs/reader_checks/{{name}}.log",
    conda:
        "../envs/dprime.yaml"
    threads: JOBS.threads
    resources:
        gpu=gpus,
        mem_mb=growing(JOBS.memory_mb),
        runtime=growing(JOBS.minutes),
    params:
        job=planned_job,
    message:
        "Check {params.job.title}"
    script:
        "../workflow/scripts/check_reader_images.py"


rule tabulate_study:
    """One study's statistics and claims. A study of a user's files reads those here, and adds its readers after."""
    input:
        results=made_for("results"),
        evaluated=made_for("evaluated"),
        checks=made_for("checks"),
    output:
        tables=directory(f"{WORK}/studies/{{name}}"),
    log:
        f"{RESULTS}/logs/studies/{{name}}.log",
    conda:
        "../envs/dprime.yaml"
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(20),
    params:
        job=planned_job,
    message:
        "Tabulate {params.job.title}"
    script:
        "../workflow/scripts/tabulate_study.py"


rule merge_tables:
    """The tables of all the studies in force. Only those with rows are written."""
    input:
        PLAN.stamp("tables"),
        studies=PLAN.outputs([study.tables for study in PLAN.studies.values()]),
    output:
        [f"{RESULTS}/tables/{table}.csv" for table in PLAN.known_tables()],
    log:
        f"{RESULTS}/logs/merge_tables.log",
    localrule: True
    conda:
        "../envs/dprime.yaml"
    threads: 1
    resources:
        mem_mb=500,
        runtime=10,
    params:
        code=fingerprint(["dprime.io.result_tables"]),
    message:
        "Merge the tables"
    script:
        "../workflow/scripts/merge_tables.py"
