# The settings become a plan of jobs. Every rule finds its job there, by the wildcard `name`.

import sys
from pathlib import Path

from dprime.config.load import load_config, read_yaml
from dprime.errors import DprimeError
from dprime.plan.fingerprint import fingerprint
from dprime.plan.jobs import Plan
from dprime.report.content import report_content
from dprime.report.terminal import print_summary
from dprime.tables.files import TABLES

try:
    for file in workflow.overwrite_configfiles:
        read_yaml(Path(file))  # more strictly than Snakemake has
    PLAN = Plan(load_config(config))
except DprimeError as error:
    sys.exit(f"Error in the settings: {error}")

RESULTS, WORK, JOBS = PLAN.results, PLAN.work, PLAN.config.jobs


wildcard_constraints:
    name=r"[a-z0-9_-]+",


def job_inputs(wildcards):
    return PLAN.inputs(wildcards.name)


def job_steps(wildcards):
    return PLAN.steps(wildcards.name)


def job_code(wildcards):
    return PLAN.code(wildcards.name)


def job_title(wildcards):
    return PLAN.jobs[wildcards.name].title


def print_findings():
    if set(workflow.dag_settings.targets) <= {"all"}:
        print_summary(RESULTS)
