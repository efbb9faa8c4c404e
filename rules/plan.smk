# The settings become a plan of steps. Every rule finds its step there, by the wildcard `name`.

import os
import sys
from contextlib import chdir
from pathlib import Path

from snakemake.cli import parse_args

from dprime.workflow.config.load import load_config, user_settings
from dprime.errors import DprimeError
from dprime.workflow.fingerprint import fingerprint
from dprime.workflow.device import VARIABLE, local_device, with_device
from dprime.workflow.plan import Plan
from dprime.workflow.report_content import report_content
from dprime.report.terminal import print_summary
from dprime.workflow.screen import show_progress_only
from dprime.workflow.run import begin, earlier_work


def device_of_run():
    """What `device: auto` stands for."""
    if workflow.global_resources.get("gpu").value == 0:
        return "cpu"
    # Snakemake does not yet say which executor it will use, so its options are read again. A cluster's needs --jobs.
    if workflow.resource_settings.nodes is not None:
        with chdir(workflow.workdir_init):
            if parse_args(sys.argv[1:])[1].executor not in (None, "local"):
                return "gpu"
    return local_device()


try:
    SETTINGS = config
    if workflow.modifier.is_main_snakefile():  # the files are read again, more strictly than Snakemake has
        SETTINGS = user_settings(workflow.overwrite_configfiles, workflow.config_settings.config or {})
    CONFIG = load_config(SETTINGS)
    if workflow.is_main_process and CONFIG.device == "auto":
        os.environ[VARIABLE] = device_of_run()
    CONFIG = with_device(CONFIG, os.environ.get(VARIABLE, "auto"))
    PLAN = Plan(CONFIG, root=workflow.modifier.modify_path("results", "output").removesuffix("results"))
except DprimeError as error:
    sys.exit(f"Error in the settings: {error}")

if workflow.is_main_process and (notice := earlier_work(PLAN)):
    print(notice, file=sys.stderr)

if workflow.is_main_process and workflow.modifier.is_main_snakefile():
    if not (workflow.output_settings.dryrun or workflow.output_settings.verbose):
        show_progress_only(logger)

# Jobs inherit these. glibc would hand each large array back to the system, and fault its pages in again for the next.
os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(2**25))
os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(2**28))

RESULTS, WORK, JOBS = PLAN.results, PLAN.work, PLAN.config.jobs
images_of, weights_of = PLAN.images_of, PLAN.weights_of  # for the rules of a workflow that imports this one


wildcard_constraints:
    name=r"[a-z0-9_-]+",


def made_for(role):
    """An input function: the outputs of the steps that a job reads in this role. Not every job has every role."""
    return lambda wildcards: PLAN.outputs(PLAN.step(wildcards.name).inputs.get(role, []))


def planned_job(wildcards, output):
    """Snakemake does not watch a parameter that takes `output`. It need not: a step's name holds all that matters."""
    return PLAN.job(wildcards.name)


def gpus(wildcards):
    return int(PLAN.step(wildcards.name).on_gpu)


def growing(request):
    """Half as much again at each retry, as a job may have been killed for its memory or its time."""
    return lambda wildcards, attempt: round(request * 1.5 ** (attempt - 1))


def ask_for_one_gpu_only():
    """A site that names its GPU by `gres` would otherwise be asked for a second one by `gpu`, and refuse the job."""
    for each in workflow.rules:
        is_ours = each.module_globals is globals()
        if is_ours and "gres" in each.resources and "gpu" in str(each.resources["gres"].raw):
            each.resources["gpu"] = 0


def lift_default_rate_limit():
    """Under a limit on the rate of jobs, each job that ends makes Snakemake look over all waiting jobs once more every
    second, for the rest of the run. After a few hundred jobs that takes a whole core. No option lifts the limit."""
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


def begin_run():
    names = {job.wildcards_dict.get("name") for job in workflow.dag.needrun_jobs()}
    try:
        begin(PLAN, names & PLAN.steps.keys())
    except (DprimeError, OSError) as error:
        sys.exit(f"Error: {error}")


def print_findings():
    """Only after a run that was to bring the report up to date."""
    page = Path(PLAN.root, RESULTS, "report.html")
    if page.exists() and any(page in map(Path, job.output) for job in workflow.dag.jobs):
        print_summary(report_content(PLAN), str(page.parent))
