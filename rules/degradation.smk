rule degrade_images:
    """Signals, blur and noise: the hr or lr images. In search, hr sets the lesions' amplitudes for lr."""
    input:
        backgrounds=made_for("backgrounds"),
        hr=made_for("hr"),
    output:
        store=directory(f"{WORK}/measured/{{name}}.zarr"),
    log:
        f"{RESULTS}/logs/measured/{{name}}.log",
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
        "Simulate {params.job.title}"
    script:
        "../workflow/scripts/degrade_images.py"
