"""Peak memory of each rule's jobs, and again with ten times the images in every set and shard. Linux only."""

import os
import re
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from multiprocessing import get_context
from pathlib import Path

from dprime.workflow.config.load import load_config
from dprime.workflow.logs import logged
from dprime.workflow.plan import Plan
from dprime.workflow.runtime import Job, compute

IMAGES = 1000  # four chunks, so that the smaller run too has reached its steady state


def settings(images: int) -> dict:
    sets = {"validation_images": images, "test_images": images, "fidelity_images": images}
    training = {"images": images, "validation_images": images}
    return {
        "preset": "smoke",
        "studies": ["detection", "search"],
        "designs": {
            "detection": {"task": "rayleigh", "images": ["lr", "srcnn"], "observers": ["rho", "resnet"]},
            "search": {"task": "search_noise", "images": ["lr"], "observers": ["cho", "convnet"]},
        },
        "tasks": {"rayleigh": sets, "search_noise": sets | {"training_images": images, "degradation": {"sigma_g": 1}}},
        "linear_training": training,
        "restorers": {"srcnn": {"training": training}},
        "observers": {"resnet": {"training": training}},
        "search_observers": {"convnet": {"training": training}},
        "jobs": {"shard_images": images, "stored_training_backgrounds": images},
    }


def peak_mb(job: Job, inputs: dict) -> float:
    with logged("job.log", job.title):
        compute(job, inputs)
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def peaks(images: int) -> dict[str, float]:
    """The highest of each kind of step, each in a process of its own."""
    plan, found = Plan(load_config(settings(images))), {}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, step in plan.steps.items():
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                peak = process.submit(peak_mb, plan.job(name), plan.inputs(name)).result()
            kind = step.function.partition(":")[2]
            found[kind] = max(found.get(kind, 0), peak)
    return found


if __name__ == "__main__":
    os.environ |= {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
    small, large = peaks(IMAGES), peaks(10 * IMAGES)
    print(f"{'Peak MB, with images:':<26}{IMAGES:>8,}{10 * IMAGES:>8,}")
    for kind in small:
        print(f"{kind:<26}{small[kind]:>8.0f}{large[kind]:>8.0f}{large[kind] / small[kind] - 1:>+8.0%}")
