# One study's statistics and claims.
use rule draw_backgrounds as tabulate_study with:
    wildcard_constraints:
        stage="studies",
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(20),
    message:
        "Tabulate {params.title}"


rule merge_tables:
    """The tables of all the studies in force."""
    input:
        PLAN.stamp("tables"),
        [PLAN.receipt(study.tables) for study in PLAN.studies.values()],
    output:
        [f"{RESULTS}/tables/{table}.csv" for table in TABLES],
    log:
        f"{RESULTS}/logs/merge_tables.log",
    benchmark:
        f"{RESULTS}/benchmarks/merge_tables.tsv"
    localrule: True
    conda:
        "../envs/dprime.yaml"
    threads: 1
    resources:
        mem_mb=500,
        runtime=10,
    params:
        studies=[PLAN.folder(study.tables) for study in PLAN.studies.values()],
        code=fingerprint(["dprime.io.result_tables"]),
    message:
        "Merge the tables"
    script:
        "../workflow/scripts/merge_tables.py"
