"""Which images a restorer that runs elsewhere must restore."""

import re

from dprime.core.chunks import Split, chunks
from dprime.core.digest import digest
from dprime.io.exchange import Part, part_name, twin_name
from dprime.io.records import Settings
from dprime.workflow.conditions import Condition


def exchange_key(task: Settings, scale: int, wanted: list[Part]) -> str:
    """What sets a folder's images apart. It must stay as it is from release to release, or users' files are not found.

    So a setting that is added later counts only where it is used, as `slices` does here.
    """
    background = task["background"]
    if background["kind"] == "images" and background["images"]["slices"] is None:
        images = {key: value for key, value in background["images"].items() if key != "slices"}
        task = task | {"background": background | {"images": images}}
    return digest([task, scale, wanted])


def parts(condition: Condition) -> list[Part]:
    """All that any observer of the condition's study reads."""
    settings, observers = condition.settings, condition.observers
    task, linear = settings["tasks"][condition.task], settings["linear_training"]
    design = settings["designs"][condition.study]
    used = [observers[name] for name in design["observers"]]
    is_linear = any("training" not in each or each["start"] for each in used)
    sizes = [task["stored_training_images"], linear["images"] * is_linear]
    sizes += [each["training"]["images"] for each in used if "training" in each]
    sizes += [max(values) for name, values in design["vary"].items() if re.search("training[._]images$", name)]
    counts: dict[Split, int] = {
        "test": task["test_images"],
        "validation": task["validation_images"],
        "train": max(sizes),
    }
    found: list[Part] = [
        (part_name(split, chunk), split, chunk, count, None)
        for split, images in counts.items()
        for chunk, count in chunks(images)
    ]
    twins = chunks(linear["twins"] if is_linear and linear["mean_difference"] == "twins" else 0)
    return found + [
        (twin_name(chunk, label), "train", chunk, count, label) for chunk, count in twins for label in (0, 1)
    ]
