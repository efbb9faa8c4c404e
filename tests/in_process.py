"""A run's steps without Snakemake, which saves starting a process for each job."""

import torch

from dprime.simulation.images import SimulatedImages
from dprime.workflow import runtime
from dprime.workflow.config.load import load_config
from dprime.workflow.plan import Plan


def compute(settings):
    """All but the figures, into the current folder. Gives the plan."""
    plan = Plan(load_config({"device": "cpu"} | settings))
    for name in plan.names("tables"):
        runtime.compute(plan.job(name), plan.inputs(name))
    return plan


def version_of(simulator, resolution, size, restorer=None, *, train=1000, validation=250, test=1000, twins=50):
    counts = {"train": train, "validation": validation, "test": test}
    return SimulatedImages(simulator, resolution, restorer, counts, size=size, twin_count=twins)


def first_images(images, split="test", count=None):
    """Those of the first chunk's cases, or of the first `count`, without their twins."""
    count = (count or 250) * (2 if images.has_twin_cases and split != "train" else 1)
    return torch.cat([batch.images.chunk(1 + batch.twins)[0] for batch in images.batches(split, count)])
