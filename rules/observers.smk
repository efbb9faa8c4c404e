rule train_linear_observers:
    """The templates of all linear observers of one version and, outside search, their scores of its test cases."""
    input:
        backgrounds=made_for("backgrounds"),
        images=made_for("images"),
        restorer=made_for("restorer"),
    output:
        observers=directory(f"{WORK}/linear_observers/{{name}}"),
    log:
        f"{RESULTS}/logs/linear_observers/{{name}}.log",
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
        "Fit {params.job.title}"
    script:
        "../workflow/scripts/train_linear_observers.py"


rule train_network_observer:
    """A network observer's weights and, outside search, its scores of the test cases. It may start as a template."""
    input:
        backgrounds=made_for("backgrounds"),
        images=made_for("images"),
        restorer=made_for("restorer"),
        start=made_for("start"),
    output:
        observer=directory(f"{WORK}/network_observers/{{name}}"),
    log:
        f"{RESULTS}/logs/network_observers/{{name}}.log",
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
        "../workflow/scripts/train_network_observer.py"


rule score_images:
    """Scores of a search task, or from observers that were trained on another version of the images."""
    input:
        backgrounds=made_for("backgrounds"),
        images=made_for("images"),
        restorer=made_for("restorer"),
        observer=made_for("observer"),
        observers=made_for("observers"),
    output:
        scores=directory(f"{WORK}/scores/{{name}}"),
    log:
        f"{RESULTS}/logs/scores/{{name}}.log",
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
        "Score {params.job.title}"
    script:
        "../workflow/scripts/score_images.py"


rule compute_ceiling:
    """The ideal observer of one measurement: its exact d', or its scores of the test cases, which it simulates."""
    output:
        ceiling=directory(f"{WORK}/ceilings/{{name}}"),
    log:
        f"{RESULTS}/logs/ceilings/{{name}}.log",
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
        "Compute {params.job.title}"
    script:
        "../workflow/scripts/compute_ceiling.py"
