rule write_report:
    """One page with the findings, figures, tables and provenance."""
    input:
        tables=rules.merge_tables.output,
        figures=expand(rules.publish_figure.output.png, name=PLAN.figures),
    output:
        report(f"{RESULTS}/report.html", category="Findings"),
    log:
        f"{RESULTS}/logs/write_report.log",
    benchmark:
        f"{RESULTS}/benchmarks/write_report.tsv"
    conda:
        "../envs/dprime.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        content=report_content(PLAN),
        code=fingerprint(["dprime.report.page"], templates=True),
    message:
        "Write the report"
    script:
        "../workflow/scripts/write_report.py"
