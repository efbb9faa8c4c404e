"""A run's steps without Snakemake, which saves starting a process for each job."""

from pathlib import Path

from dprime.workflow.config.load import load_config
from dprime.workflow.plan import Plan
from dprime.workflow.runtime import Job


def compute(settings):
    """All but the figures, into the current folder. Gives the plan."""
    plan = Plan(load_config(settings))
    job, steps = Job(Path(plan.work)), {step["name"]: step for name in plan.jobs for step in plan.steps(name)}
    for step in plan.order:
        if step.stage != "figures":
            job.finish(steps[step.name])
    return plan
