"""How many images a run will send through each model of the user's, and how long that will take."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from typing import Any

from dprime.core.progress import duration
from dprime.evaluation.twin_outputs import LOOKS
from dprime.objects.field_background import as_fields
from dprime.restorers.user_restorers import Wiring
from dprime.workflow.plan import Plan
from dprime.workflow.steps import Step

CHECKED_IMAGES = 55  # whole ones, on which a model is looked at for faults before it is used
TRAINING_COST = 3  # of a step of training, as a multiple of restoring its images
UNKNOWN_SIDES = (1024, 1024)  # stand in for those of a user's slices, which only their files tell


@dataclass
class Load:
    """What goes through one model."""

    crops: float = 0  # images that are restored only where observers look
    whole: float = 0
    training_pixels: float = 0
    may_stop: bool = False


def cost_of_models(plan: Plan, steps: Sequence[Step]) -> Iterator[str]:
    """A sentence for each model that these steps run. One batch is timed, in a process like a job's."""
    users: dict[str, list[Step]] = defaultdict(list)
    for step in steps:
        restorer = step if step.stage == "restorers" else step.inputs.get("restorer")
        if isinstance(restorer, Step) and isinstance(restorer.settings["restorer"], Wiring):
            users[restorer.name].append(step)
    timed: dict[str, tuple[float, float] | str] = {}
    for name, using in users.items():
        step, load = plan.steps[name], Load()
        task = step.settings["simulation"].task
        sides = (as_fields(task.background).sides or UNKNOWN_SIDES) if task.anywhere else (task.background.size,) * 2
        for each in using:
            (_add_search if task.anywhere else _add_detection)(load, each, math.prod(sides))
        crop = max(each.settings.get("crop", 0) for each in using)
        restorer, system = step.settings["restorer"], step.settings["simulation"].system.for_task(task)
        if (key := repr((restorer, system.kind, sides, crop))) not in timed:
            timed[key] = _timed_apart((restorer, system, sides, crop, plan.config.jobs.threads, step.on_gpu))
        yield f"{step.title}: {_in_words(load, timed[key], math.prod(sides), at_least=task.anywhere)}"


def _in_words(load: Load, seconds: tuple[float, float] | str, area: int, *, at_least: bool) -> str:
    bound = "at least " if at_least else "up to " if load.may_stop else ""
    text = f"{bound}{round(load.crops + load.whole):,} images go through your model"
    text += ", besides its training. " if load.training_pixels else ". "
    if isinstance(seconds, str):
        return f"{text}It could not be timed: {seconds}"
    of_crop, of_whole = seconds
    total = load.crops * of_crop + (load.whole + TRAINING_COST * load.training_pixels / area) * of_whole
    text += f"That takes {'at least' if at_least else 'about'} {duration(max(total, 1))} in one job on this machine"
    return text + (f", or as little as {LOOKS[0]:.0%} of that if its verdict is plain." if load.may_stop else ".")


def _add_restorer(load: Load, step: Step, area: int) -> None:
    load.whole += CHECKED_IMAGES
    if training := getattr(step.settings["restorer"], "training", None):
        pixels = training.patch**2 if training.patch else area
        validated = training.validation_images * training.steps / training.validate_every / TRAINING_COST
        load.training_pixels += pixels * (training.steps * training.batch + validated)


def _add_detection(load: Load, step: Step, area: int) -> None:
    settings = step.settings
    if step.stage == "restorers":
        _add_restorer(load, step, area)
    elif step.stage == "restored":
        load.whole += settings["fidelity_images"]
        load.crops += sum(settings["counts"].values()) - settings["fidelity_images"]
        load.may_stop |= "stop_when_plain" in settings
    elif isinstance(images := step.inputs.get("images"), Step):
        stored = images.settings["counts"]["train"]
        if step.stage == "linear_observers":
            load.crops += max(0, settings["training"].images - stored) + 2 * settings["training"].twin_count
        elif (training := settings["observer"].training).redraw_noise or training.last_image > stored:
            load.crops += training.steps * training.batch * len(settings["observer"].blocks)


def _add_search(load: Load, step: Step, area: int) -> None:
    """Each image once. Those with a lesion are restored again at other amplitudes, as often as an observer needs."""
    if step.stage == "restorers":
        _add_restorer(load, step, area)
    load.whole += sum(step.settings.get("counts", {}).values())


def _timed_apart(arguments: tuple[Any, ...]) -> tuple[float, float] | str:
    """Or why that failed. The run then goes on, and the job that meets the same fault reports it in full."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        try:
            return pool.submit(_seconds_for_an_image, *arguments).result()
        except Exception as error:  # a user's code may raise anything, or end the process
            return str(error)


def _seconds_for_an_image(
    restorer: Any, system: Any, sides: Sequence[int], crop: int, threads: int, on_gpu: bool
) -> tuple[float, float]:
    import torch

    from dprime.core.devices import best_device, gpu_problem
    from dprime.errors import DprimeError
    from dprime.restorers.timing import time_model

    if on_gpu and gpu_problem():
        raise DprimeError("its jobs run on a GPU, and this machine has none.")
    torch.set_num_threads(threads)
    return time_model(restorer.network(), system, sides, crop, best_device() if on_gpu else torch.device("cpu"))
