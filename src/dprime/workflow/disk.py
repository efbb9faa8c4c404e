"""How much disk space a step takes, counted from the sizes of its arrays."""

from dprime.io.records import Settings
from dprime.workflow.steps import Step

FLOAT_BYTES = 4
SMALL_FILES = 200_000  # bytes of records, curves, scores and the weights of small networks
MASK_RCNN_BYTES = 180_000_000
SEARCH_PICTURES = 6  # whole images that a version of a search task keeps, and so does each of its scorings


def disk_bytes(step: Step) -> int:
    settings = step.settings
    if settings.get("network", {}).get("kind") == "mask_rcnn":
        return MASK_RCNN_BYTES
    if step.stage == "backgrounds":
        floats = settings["images"] * _area(settings["background"])
    elif step.function == "images:store_images":
        images = sum(settings[f"{split}_images"] for split in ("stored_training", "validation", "test"))
        floats = images * settings["crop"] ** 2
    elif step.function in ("search_images:measure_version", "search_scores:score_search"):
        floats = SEARCH_PICTURES * _area(settings["task"]["background"])
    else:
        floats = 0
    return SMALL_FILES + FLOAT_BYTES * floats


def _area(background: Settings) -> int:
    """The pixels of an image. 0 for a user's slices and volumes, whose size only their files tell."""
    if "size" in background:
        return background["size"] ** 2
    return background.get("height", 0) * background.get("width", 0)
