"""What a run does before its jobs: make sure that it is alone and fits the disk, and time any user's model."""

import atexit
import shutil
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

from dprime.core.progress import size
from dprime.errors import DprimeError
from dprime.io.locks import locked
from dprime.paths import check_writable, nearest_folder
from dprime.workflow.device import record_device
from dprime.workflow.disk import disk_bytes
from dprime.workflow.layout import is_written
from dprime.workflow.model_cost import cost_of_models
from dprime.workflow.plan import Plan
from dprime.workflow.steps import Step
from dprime.workflow.unused import size_of, unused_files

SPARE_BYTES = 50_000_000  # for logs, checkpoints and the report


def unfinished_steps(plan: Plan) -> list[Step]:
    """The steps whose outputs are missing, and all that follow from them."""
    found: dict[str, Step] = {}
    for name, step in plan.steps.items():
        if not is_written(plan.folder(step)) or any(before.name in found for before in step.upstream()):
            found[name] = step
    return list(found.values())


def earlier_work(plan: Plan) -> str | None:
    """A notice about the work of version 0.1, if there is any. It lies in folders that runs no longer use."""
    folder = Path(plan.root, plan.work, "steps")
    if not folder.is_dir():
        return None
    return (
        f"{folder} holds the work of an earlier version of dprime. This version computes its own beside it, and "
        "neither uses nor deletes it. Its stores, weights and scores still open. Delete it when you are done with them."
    )


def alone(plan: Plan) -> AbstractContextManager[None]:
    def refuse(holder: str) -> None:
        raise DprimeError(f"Another run is using {plan.results} ({holder}). Wait for it, or stop it.")

    return locked(Path(plan.root, plan.work, "run.lock"), refuse)


def begin(plan: Plan, names: Iterable[str]) -> None:
    """Begin a run of the steps with these `names`. Its lock lasts as long as the process."""
    check_writable(Path(plan.root, plan.work))
    steps = [plan.steps[name] for name in names]
    with ExitStack() as stack:
        stack.enter_context(alone(plan))
        due = [step for step in steps if not is_written(plan.folder(step))]
        check_disk(plan, due)
        for sentence in cost_of_models(plan, due):
            print(sentence, file=sys.stderr, flush=True)
        record_device(Path(plan.root, plan.work), plan.config.device)
        atexit.register(stack.pop_all().close)


def free_bytes(plan: Plan) -> int:
    return shutil.disk_usage(nearest_folder(Path(plan.root, plan.work))).free


def check_disk(plan: Plan, steps: list[Step]) -> None:
    needed, free = sum(map(disk_bytes, steps)) + SPARE_BYTES, free_bytes(plan)
    if steps and needed > free:
        message = f"This run needs about {size(needed)} of disk, and {size(free)} is free in {plan.results}."
        if (spare := unused_bytes(plan)) > needed / 100:
            message += f" `dprime clean` would free {size(spare)} that other settings left."
        raise DprimeError(message)


def unused(plan: Plan) -> dict[Path, list[Path]]:
    """What other settings, or other code, have left."""
    return unused_files(Path(plan.root, plan.results), {*plan.steps})


def unused_bytes(plan: Plan) -> int:
    return sum(map(size_of, unused(plan).values()))
