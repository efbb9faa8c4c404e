# dprime: does a super-resolution network help or hurt a detection task?

from snakemake.utils import min_version

min_version("9.27")


include: "rules/plan.smk"
include: "rules/phantoms.smk"
include: "rules/degradation.smk"
include: "rules/restorers.smk"
include: "rules/observers.smk"
include: "rules/tables.smk"
include: "rules/figures.smk"
include: "rules/report.smk"


rule all:
    default_target: True
    input:
        rules.write_report.output,
        rules.merge_tables.output,
        expand(rules.publish_figure.output, name=PLAN.figures),
        [PLAN.stamp(part) for part in ("tables", "figures")],
        PLAN.outputs(list(PLAN.steps.values())),
    message:
        "Finish"


ask_for_one_gpu_only()


onstart:
    lift_default_rate_limit()
    begin_run()


onsuccess:
    print_findings()
