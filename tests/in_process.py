"""A run's steps without Snakemake, which saves starting a process for each job."""

from dprime.workflow import runtime
from dprime.workflow.config.load import load_config
from dprime.workflow.plan import Plan


def compute(settings):
    """All but the figures, into the current folder. Gives the plan."""
    plan = Plan(load_config({"device": "cpu"} | settings))
    for name in plan.names("tables"):
        runtime.compute(plan.job(name))
    return plan
