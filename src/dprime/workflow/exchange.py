"""Which images a restorer that runs elsewhere must restore, and the name of their folder."""

import re
from typing import Any

from dprime.core.chunks import Split, chunks
from dprime.core.component import Component
from dprime.core.digest import digest
from dprime.io.exchange import Part, part_name, twin_name
from dprime.observers.networks import ResNet
from dprime.simulation.settings import Simulation
from dprime.workflow.conditions import Condition, linear_observer


def exchange_key(simulation: Simulation, scale: int, wanted: list[Part]) -> str:
    """What sets a folder's images apart. It must stay as it is from release to release, or users' files are not found.

    So the settings are put as version 0.1 put them, and one that came later counts only where it is used.
    """
    background: dict[str, Any] = _as_first_released(simulation.task.background, "background") | {"on_cpu": True}
    if background["kind"] == "images":
        background["files"] = simulation.task.background.file_hashes()[0]
        if background["images"]["slices"] is None:
            del background["images"]["slices"]
    system = _as_first_released(simulation.system, "system")
    if system["kind"] == "blur":
        del system["kind"]
    signal = _as_first_released(simulation.task.signal, "signal")
    return digest(
        [{"seed": simulation.seed, "background": background, "signal": signal, "degradation": system}, scale, wanted]
    )


def _as_first_released(component: Component, role: str) -> dict[str, Any]:
    settings = component.model_dump(mode="json")
    if component.kind == "python":
        settings["kind"] = f"python_{role}"
    return settings | {"files": component.file_key} if component.file_hashes() else settings


def parts(condition: Condition) -> list[Part]:
    """All that any observer of the condition's study reads."""
    task, linear = condition.task_settings, condition.config.linear_training
    design = condition.config.designs[condition.study]
    is_linear = any(linear_observer(condition.observers, name) for name in design.observers)
    sizes = [task.stored_training_images, linear.images if is_linear else 0]
    sizes += [
        each.training.images for each in map(condition.observers.get, design.observers) if isinstance(each, ResNet)
    ]
    sizes += [max(values) for name, values in design.vary.items() if re.search("training[._]images$", name)]
    counts: dict[Split, int] = {"test": task.test_images, "validation": task.validation_images, "train": max(sizes)}
    found: list[Part] = [
        (part_name(split, chunk), split, chunk, count, None)
        for split, images in counts.items()
        for chunk, count in chunks(images)
    ]
    twins = chunks(linear.twin_count if is_linear else 0)
    return found + [
        (twin_name(chunk, label), "train", chunk, count, label) for chunk, count in twins for label in (0, 1)
    ]
