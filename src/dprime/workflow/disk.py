"""How much disk space a step takes, counted from the sizes of its arrays."""

import math

from dprime.core.task import Background
from dprime.objects.field_background import as_fields
from dprime.workflow.steps import Step

FLOAT_BYTES = 4
SMALL_FILES = 200_000  # bytes of records, curves, scores and the weights of small networks
CROSSED_FLOATS = 130  # for each test image: the float64 outputs of 60 channels, and a score
TEMPLATE_FLOATS = 330  # for each pixel: the float64 templates of 15 lambdas, each fitted 11 times
MASK_RCNN_BYTES = 180_000_000
SEARCH_PICTURES = 6  # whole images that a version of a search task keeps, and so does each of its scorings


def disk_bytes(step: Step) -> int:
    settings = step.settings
    if getattr(settings.get("observer"), "kind", None) == "mask_rcnn":
        return MASK_RCNN_BYTES
    if step.function == "backgrounds:draw_backgrounds":
        floats = settings["images"] * settings["background"].size ** 2
    elif step.function == "search_images:draw_fields":
        floats = settings["images"] * _area(settings["background"])
    elif step.function == "images:store_images":
        floats = sum(settings["counts"].values()) * settings["crop"] ** 2
    elif step.function in ("search_images:measure_version", "search_scores:score_search"):
        floats = SEARCH_PICTURES * _area(settings["simulation"].task.background)
    elif step.function == "linear_observers:train_linear_observers" and isinstance(
        images := step.inputs["images"], Step
    ):
        crossed, counts = len(settings["crossed"]), images.settings["counts"]
        floats = CROSSED_FLOATS * crossed * counts["test"]
        floats += TEMPLATE_FLOATS * (len(settings["observers"]) - crossed) * images.settings["crop"] ** 2
    else:
        floats = 0
    return SMALL_FILES + FLOAT_BYTES * floats


def _area(background: Background) -> int:
    """The pixels of a field. A user's slices count for next to nothing, since only their files tell their size."""
    return math.prod(as_fields(background).sides)
