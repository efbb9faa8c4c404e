# Backgrounds, stored once for all studies. The other rules that compute steps are copies of this one.
rule draw_backgrounds:
    input:
        job_inputs,
    output:
        f"{WORK}/jobs/{{stage}}/{{name}}.json",
    log:
        f"{RESULTS}/logs/{{stage}}/{{name}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/{{stage}}/{{name}}.tsv"
    wildcard_constraints:
        stage="backgrounds",
    conda:
        "../envs/dprime.yaml"
    threads: JOBS.threads
    resources:
        gpu=1,
        mem_mb=growing(JOBS.memory_mb),
        runtime=growing(JOBS.minutes),
    params:
        steps=job_steps,
        title=job_title,
    message:
        "Draw {params.title}"
    script:
        "../workflow/scripts/run_steps.py"
