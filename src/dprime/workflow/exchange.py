"""Which images a restorer that runs elsewhere must restore."""

import re

from dprime.core.chunks import Split, chunks
from dprime.io.exchange import Part, part_name, twin_name
from dprime.workflow.conditions import Condition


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
