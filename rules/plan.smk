# The settings become a plan of jobs. Every rule finds its job there, by the wildcard `name`.

import sys
from functools import cache
from pathlib import Path

from dprime.workflow.config.load import load_config, user_settings
from dprime.errors import DprimeError
from dprime.workflow.fingerprint import fingerprint
from dprime.workflow.plan import Plan
from dprime.workflow.report_content import report_content
from dprime.report.terminal import print_summary
from dprime.io.result_tables import TABLES
from dprime.workflow.orders import announce
from dprime.workflow.run import begin, void_receipts

try:
    SETTINGS = config
    if workflow.modifier.is_main_snakefile():  # the files are read again, more strictly than Snakemake has
        SETTINGS = user_settings(workflow.overwrite_configfiles, workflow.config_settings.config or {})
    PLAN = Plan(load_config(SETTINGS), root=workflow.modifier.modify_path("results", "output").removesuffix("results"))
except DprimeError as error:
    sys.exit(f"Error in the settings: {error}")

if workflow.is_main_process:
    try:
        void_receipts(PLAN)
    except (DprimeError, OSError) as error:
        sys.exit(f"Error: {error}")

RESULTS, WORK, JOBS = PLAN.results, PLAN.work, PLAN.config.jobs


wildcard_constraints:
    name=r"[a-z0-9_-]+",


@cache
def announce_run():
    """Snakemake says what is forced only once it builds the graph, and runs no handler of a module."""
    if workflow.is_main_process:
        asked = workflow.dag_settings
        forced = [*asked.forcerun, *(asked.targets if asked.forcetargets else ())]
        announce(asked.forceall, forced, on_cluster=not workflow.local_exec)


def job_inputs(wildcards):
    announce_run()
    return PLAN.inputs(wildcards.name)


def job_steps(wildcards):
    return PLAN.steps(wildcards.name)


def job_title(wildcards):
    return PLAN.job(wildcards.name).title


def growing(request):
    """Half as much again at each retry, as a job may have been killed for its memory or its time."""
    return lambda wildcards, attempt: round(request * 1.5 ** (attempt - 1))


def ask_for_one_gpu_only():
    """A site that names its GPU by `gres` would otherwise be asked for a second one by `gpu`, and refuse the job."""
    for each in workflow.rules:
        is_ours = each.module_globals is globals()
        if is_ours and "gres" in each.resources and "gpu" in str(each.resources["gres"].raw):
            each.resources["gpu"] = 0


def begin_run():
    names = {job.wildcards_dict.get("name") for job in workflow.dag.needrun_jobs()}
    try:
        begin(PLAN, names & PLAN.jobs.keys())
    except (DprimeError, OSError) as error:
        sys.exit(f"Error: {error}")


def print_findings():
    """Only after a run that was to bring the report up to date."""
    page = Path(PLAN.root, RESULTS, "report.html")
    if page.exists() and any(page in map(Path, job.output) for job in workflow.dag.jobs):
        print_summary(str(page.parent))
