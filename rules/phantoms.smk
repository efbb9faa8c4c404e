rule draw_backgrounds:
    """Backgrounds, stored once for all studies."""
    input:
        job_inputs,
    output:
        directory(f"{WORK}/backgrounds/{{name}}"),
    log:
        f"{RESULTS}/logs/backgrounds/{{name}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/backgrounds/{{name}}.tsv"
    conda:
        "../envs/dprime.yaml"
    threads: JOBS.threads
    resources:
        gpu=1,
        mem_mb=JOBS.memory_mb,
        runtime=JOBS.minutes,
    params:
        steps=job_steps,
        code=job_code,
        title=job_title,
    message:
        "Draw {params.title}"
    script:
        "../workflow/scripts/run_steps.py"
