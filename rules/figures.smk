rule draw_figures:
    """Those of a study's figures that have the same inputs."""
    input:
        results=made_for("results"),
    output:
        figures=directory(f"{WORK}/figures/{{name}}"),
    log:
        f"{RESULTS}/logs/figures/{{name}}.log",
    conda:
        "../envs/dprime.yaml"
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(20),
    params:
        job=planned_job,
    message:
        "Draw {params.job.title}"
    script:
        "../workflow/scripts/draw_figures.py"


rule publish_figure:
    """One figure, under the name that users ask for."""
    input:
        PLAN.stamp("figures"),
        drawn=lambda wildcards: PLAN.outputs(PLAN.figures[wildcards.name])[0],
    output:
        png=report(
            f"{RESULTS}/figures/{{name}}.png",
            category=lambda wildcards: PLAN.figures[wildcards.name].settings["study"],
            labels={"figure": "{name}"},
        ),
        pdf=f"{RESULTS}/figures/{{name}}.pdf",
    log:
        f"{RESULTS}/logs/publish_figure/{{name}}.log",
    wildcard_constraints:
        name="|".join(PLAN.figures),
    localrule: True
    conda:
        "../envs/dprime.yaml"
    threads: 1
    resources:
        mem_mb=100,
        runtime=1,
    message:
        "Publish {output.png}"
    script:
        "../workflow/scripts/publish_figure.py"
