"""Which images a restorer that runs elsewhere must restore, and the name of their folder."""

import re
from typing import Any

from dprime.core.chunks import Split, chunks
from dprime.core.component import Component
from dprime.core.digest import digest
from dprime.io.exchange import Part, part_name, twin_name
from dprime.observers.networks import ResNet
from dprime.simulation.settings import Simulation
from dprime.training.settings import TrainingData
from dprime.workflow.conditions import Condition, linear_observer


def exchange_key(simulation: Simulation, scale: int, wanted: list[Part]) -> str:
    """What sets a folder's images apart. It must stay as it is from release to release, or users' files are not found.

    So the settings are put as version 0.1 put them, and one that came later counts only where it is used.
    """
    background: dict[str, Any] = _as_first_released(simulation.task.background, "background") | {"on_cpu": True}
    if background["kind"] == "images":
        background["files"] = simulation.task.background.file_hashes()[0]
        if not background["in_tissue"]:
            del background["in_tissue"]
        if background["images"]["slices"] is None:
            del background["images"]["slices"]
    system = _as_first_released(simulation.system, "system")
    if system["kind"] == "blur":
        del system["kind"]
        if system["hr_noise"]:
            del system["hr_noise"]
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
    task, linear, design = condition.task_settings, condition.config.linear_training, condition.design
    held_out = [name for name in design.observers if name not in condition.cross_validated]
    is_linear = any(linear_observer(condition.observers, name) for name in held_out)
    networks = [each.training.images for each in map(condition.observers.get, held_out) if isinstance(each, ResNet)]
    varied = [max(values) for name, values in design.vary.items() if re.search("training[._]images$", name)]
    sizes = [task.stored_training_images, linear.images if is_linear else 0, *varied]
    if networks:
        last = TrainingData(images=max(networks + varied), part=condition.config.trainings.observers - 1)
        sizes.append(last.last_image)
    cases: dict[Split, int] = {
        "test": task.cases(task.test_images),
        "validation": task.cases(condition.validation_images),
    }
    found: list[Part] = [
        (part_name(split, chunk), split, chunk, count, None)
        for split, images in (*cases.items(), ("train", max(sizes)))
        for chunk, count in chunks(images)
    ]
    for split, images in cases.items() if task.twins else ():
        found += [(part_name(split, chunk, twins=True), split, chunk, count, 1) for chunk, count in chunks(images)]
    twins = chunks(linear.twin_count if is_linear else 0)
    return found + [
        (twin_name(chunk, label), "train", chunk, count, label) for chunk, count in twins for label in (0, 1)
    ]
