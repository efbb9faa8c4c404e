rule draw_figures:
    """Figures that share their inputs, in one job."""
    input:
        job_inputs,
    output:
        directory(f"{WORK}/figures/{{name}}"),
    log:
        f"{RESULTS}/logs/figures/{{name}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/figures/{{name}}.tsv"
    conda:
        "../envs/dprime.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=20,
    params:
        steps=job_steps,
        code=job_code,
        title=job_title,
    message:
        "Draw {params.title}"
    script:
        "../workflow/scripts/run_steps.py"


rule publish_figure:
    """One figure, under the name that users ask for."""
    input:
        lambda wildcards: PLAN.folder(PLAN.figures[wildcards.name]),
    output:
        png=report(
            f"{RESULTS}/figures/{{name}}.png",
            category=lambda wildcards: PLAN.figures[wildcards.name].settings["study"],
            labels={"figure": "{name}"},
        ),
        pdf=f"{RESULTS}/figures/{{name}}.pdf",
    log:
        f"{RESULTS}/logs/publish_figure/{{name}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/publish_figure/{{name}}.tsv"
    wildcard_constraints:
        name="|".join(PLAN.figures),
    localrule: True
    conda:
        "../envs/dprime.yaml"
    threads: 1
    resources:
        mem_mb=100,
        runtime=1,
    params:
        step=lambda wildcards: PLAN.figures[wildcards.name].name,
    message:
        "Publish {output.png}"
    shell:
        "(cp {input:q}/{params.step}/figure.png {output.png:q} && cp {input:q}/{params.step}/figure.pdf {output.pdf:q}) 2> {log:q}"
