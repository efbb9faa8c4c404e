rule train_linear_observers:
    """Moments of the training images, and the Hotelling templates from them."""
    input:
        job_inputs,
    output:
        directory(f"{WORK}/linear_observers/{{name}}"),
    log:
        f"{RESULTS}/logs/linear_observers/{{name}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/linear_observers/{{name}}.tsv"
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
        "Fit {params.title}"
    script:
        "../workflow/scripts/run_steps.py"


rule train_network_observer:
    """A ResNet observer."""
    input:
        job_inputs,
    output:
        directory(f"{WORK}/network_observers/{{name}}"),
    log:
        f"{RESULTS}/logs/network_observers/{{name}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/network_observers/{{name}}.tsv"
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


rule score_images:
    """One score for each test case, from each observer."""
    input:
        job_inputs,
    output:
        directory(f"{WORK}/scores/{{name}}"),
    log:
        f"{RESULTS}/logs/scores/{{name}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/scores/{{name}}.tsv"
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
        "Score {params.title}"
    script:
        "../workflow/scripts/run_steps.py"
