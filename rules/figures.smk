# Figures that share their inputs, in one job.
use rule draw_backgrounds as draw_figures with:
    wildcard_constraints:
        stage="figures",
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(20),
    message:
        "Draw {params.title}"


rule publish_figure:
    """One figure, under the name that users ask for."""
    input:
        PLAN.stamp("figures"),
        lambda wildcards: PLAN.receipt(PLAN.figures[wildcards.name]),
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
        folder=lambda wildcards: PLAN.folder(PLAN.figures[wildcards.name]),
    message:
        "Publish {output.png}"
    script:
        "../workflow/scripts/publish_figure.py"
