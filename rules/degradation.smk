rule degrade_images:
    """Signals, blur and noise: the hr and lr images."""
    input:
        job_inputs,
    output:
        directory(f"{WORK}/measured/{{name}}"),
    log:
        f"{RESULTS}/logs/measured/{{name}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/measured/{{name}}.tsv"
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
        "Simulate {params.title}"
    script:
        "../workflow/scripts/run_steps.py"
