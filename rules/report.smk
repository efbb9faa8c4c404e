rule withdraw_outdated:
    """Tables and figures of other settings leave before the run computes anything in their place."""
    output:
        f"{WORK}/shown/{{part}}/{{name}}.json",
    log:
        f"{RESULTS}/logs/withdraw_outdated/{{part}}.{{name}}.log",
    priority: 1
    localrule: True
    conda:
        "../envs/dprime.yaml"
    threads: 1
    resources:
        mem_mb=100,
        runtime=1,
    params:
        files=lambda wildcards: PLAN.shown(wildcards.part),
        work=lambda wildcards: sorted(PLAN.names(wildcards.part)),
    message:
        "Withdraw any {wildcards.part} of other settings"
    script:
        "../workflow/scripts/withdraw_outdated.py"


rule write_report:
    """One page with the findings, figures, tables and provenance."""
    input:
        # It stands for all the tables. Their list grows after a first run, which would count as a change of input.
        tables=f"{RESULTS}/tables/detection.csv",
        figures=expand(rules.publish_figure.output.png, name=PLAN.figures),
        steps=PLAN.outputs(list(PLAN.steps.values())),  # for the time that each took
    output:
        report(f"{RESULTS}/report.html", category="Findings"),
        f"{RESULTS}/provenance.json",
    log:
        f"{RESULTS}/logs/write_report.log",
    localrule: True
    conda:
        "../envs/dprime.yaml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        content=report_content(PLAN),
        code=fingerprint(["dprime.report.page"], templates=True),
    message:
        "Write the report"
    script:
        "../workflow/scripts/write_report.py"
