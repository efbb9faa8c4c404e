"""What a run does before its jobs: see what is finished, make sure that it is alone, and that it fits the disk."""

import atexit
import shutil
from collections.abc import Iterable
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

from dprime.core.progress import size
from dprime.errors import DprimeError
from dprime.io.locks import locked
from dprime.io.records import Settings
from dprime.paths import check_writable, nearest_folder
from dprime.workflow.costs import disk_bytes
from dprime.workflow.kept import origin, whole_seal
from dprime.workflow.plan import Plan
from dprime.workflow.steps import Step
from dprime.workflow.unused import size_of, unused_files

SPARE_BYTES = 50_000_000  # for logs, checkpoints and the report


def finished_steps(plan: Plan) -> dict[str, Settings]:
    """The seals of the steps that need no computing, by name."""
    seals: dict[str, Settings] = {}
    for step in plan.order:
        inputs = [before.name for before in step.upstream()]
        found = all(name in seals for name in inputs) and whole_seal(Path(plan.folder(step)))
        if found and found["origin"] == origin(seals[name] for name in inputs):
            seals[step.name] = found
    return seals


def void_receipts(plan: Plan) -> None:
    """Snakemake sees only the jobs' receipts. Remove each one that stands for a step since lost or damaged."""
    receipts = {job.name: path for job in plan.jobs.values() if (path := Path(plan.root, plan.receipt(job))).exists()}
    finished = finished_steps(plan)  # after the receipts, since a live run may be finishing jobs
    for name, path in receipts.items():
        if any(step.name not in finished for step in plan.jobs[name].steps):
            path.unlink(missing_ok=True)


def alone(plan: Plan) -> AbstractContextManager[None]:
    def refuse(holder: str) -> None:
        raise DprimeError(f"Another run is using {plan.results} ({holder}). Wait for it, or stop it.")

    return locked(Path(plan.root, plan.work, "run.lock"), refuse)


def begin(plan: Plan, jobs: Iterable[str]) -> None:
    """For a run of these `jobs`. Its lock lasts as long as the process."""
    check_writable(Path(plan.root, plan.work))
    finished = finished_steps(plan)
    with ExitStack() as stack:
        stack.enter_context(alone(plan))
        check_disk(plan, [step for name in jobs for step in plan.jobs[name].steps if step.name not in finished])
        atexit.register(stack.pop_all().close)


def free_bytes(plan: Plan) -> int:
    return shutil.disk_usage(nearest_folder(Path(plan.root, plan.work))).free


def check_disk(plan: Plan, steps: list[Step]) -> None:
    needed, free = sum(map(disk_bytes, steps)) + SPARE_BYTES, free_bytes(plan)
    if steps and needed > free:
        spare = unused_bytes(plan)
        raise DprimeError(
            f"This run needs about {size(needed)} of disk, and {size(free)} is free in {plan.results}."
            + f" `dprime clean` would free {size(spare)} that other settings left." * (spare > needed / 100)
        )


def unused(plan: Plan) -> dict[Path, list[Path]]:
    """What other settings, or other code, have left."""
    return unused_files(Path(plan.root, plan.results), {*plan.names()})


def unused_bytes(plan: Plan) -> int:
    return sum(map(size_of, unused(plan).values()))
