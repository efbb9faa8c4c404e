rule train_restorer:
    """A restorer, trained or fitted where it needs that. One that is trained for detection has another as its start."""
    input:
        backgrounds=made_for("backgrounds"),
        hr=made_for("hr"),
        start=made_for("start"),
    output:
        weights=f"{WORK}/restorers/{{name}}/weights.pt",
        record=f"{WORK}/restorers/{{name}}/record.json",
        manifest=f"{WORK}/restorers/{{name}}/manifest.json",
    log:
        f"{RESULTS}/logs/restorers/{{name}}.log",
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
        "Train {params.job.title}"
    script:
        "../workflow/scripts/train_restorer.py"


rule restore_images:
    """The lr images, simulated again from their backgrounds and put through a restorer, until `lr` shows a verdict."""
    input:
        backgrounds=made_for("backgrounds"),
        hr=made_for("hr"),
        restorer=made_for("restorer"),
        lr=made_for("lr"),
    output:
        store=directory(f"{WORK}/restored/{{name}}.zarr"),
    log:
        f"{RESULTS}/logs/restored/{{name}}.log",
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
        "Restore {params.job.title}"
    script:
        "../workflow/scripts/restore_images.py"
