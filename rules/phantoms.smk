rule draw_backgrounds:
    """One shard of backgrounds, stored once for all studies."""
    output:
        store=directory(f"{WORK}/backgrounds/{{name}}.zarr"),
    log:
        f"{RESULTS}/logs/backgrounds/{{name}}.log",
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
        "Draw {params.job.title}"
    script:
        "../workflow/scripts/draw_backgrounds.py"
