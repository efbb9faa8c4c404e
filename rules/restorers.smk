rule train_restorer:
    """A super-resolution network."""
    input:
        job_inputs,
    output:
        directory(f"{WORK}/restorers/{{name}}"),
    log:
        f"{RESULTS}/logs/restorers/{{name}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/restorers/{{name}}.tsv"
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
        "Train {params.title}"
    script:
        "../workflow/scripts/run_steps.py"


rule restore_images:
    """The lr images, through a trained network."""
    input:
        job_inputs,
    output:
        directory(f"{WORK}/restored/{{name}}"),
    log:
        f"{RESULTS}/logs/restored/{{name}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/restored/{{name}}.tsv"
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
        "Restore {params.title}"
    script:
        "../workflow/scripts/run_steps.py"
