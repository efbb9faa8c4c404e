"""What a step will cost, from its settings. Disk space is counted. Time is rough: amounts of work over speeds."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from dprime.core.chunks import CHUNK
from dprime.io.records import Settings
from dprime.workflow.steps import Step


class Speed(NamedTuple):
    """Units of one kind of work in a second."""

    core: float  # checked against the quick preset
    gpu: float  # of one H100: from the benchmarks where they have it, and else a guess


LUMPY_PIXELS = Speed(7e6, 8e8)
SIMULATED_PIXELS = Speed(5e7, 2e9)
HOST_PIXELS = Speed(4e7, 1e8)  # held-out noise, and stores
PHANTOM_VOXELS = Speed(3e5, 7e7)  # in a millimetre of its thickness
NETWORK_PRODUCTS = Speed(8e10, 3e13)
MATRIX_PRODUCTS = Speed(2e10, 1e13)
TRAINING_STEPS = Speed(500, 200)
MASK_RCNN_STEPS = Speed(2, 8)
FIXED = Speed(1, 1)
JOB_SECONDS = 2.0  # to start Python and torch

SMALL_FILES = 200_000  # bytes of records, curves, scores and the like
MASK_RCNN_BYTES = 180_000_000
Work = Iterator[tuple[float, Speed]]


def disk_bytes(step: Step) -> int:
    """A kind of step that is not known here counts as small."""
    try:
        return SMALL_FILES + (DISK[step.function](step.settings) if step.function in DISK else 0)
    except (KeyError, TypeError):  # a component that is not known here
        return SMALL_FILES


def seconds(step: Step, *, gpu: bool) -> float | None:
    """On one core or one GPU, if no training stops early. None for a kind of step or component not known here."""
    try:
        return sum(amount / (speed.gpu if gpu else speed.core) for amount, speed in WORK[step.function](step))
    except (KeyError, TypeError):
        return None


def _area(background: Settings) -> int:
    return background["size"] ** 2 if "size" in background else background["height"] * background["width"]


def _stored(settings: Settings) -> int:
    return sum(settings[f"{split}_images"] for split in ("stored_training", "validation", "test"))


def _products(network: Settings) -> float:
    """Multiplications for each pixel of an input."""
    if network["kind"] == "mask_rcnn":
        return 3e5
    if network["kind"] in ("bicubic", "wiener", "external"):
        return 200
    filters = network["filters"]
    if network["kind"] == "resnet":
        return sum(18 * filters + 18 * blocks * (filters / network["stride"]) ** 2 for blocks in network["blocks"])
    if network["kind"] == "srcnn":
        hidden = 1 + filters * (network["layers"] - 2)
        return filters * (network["first_kernel"] ** 2 + hidden * network["kernel"] ** 2)
    return filters * (162 + 9 * filters * (3 if network["kind"] == "convnet" else 2 * network["blocks"] + 1))


def _restoring(step: Step, pixels: float) -> Work:
    if isinstance(restorer := step.inputs.get("restorer"), Step):
        yield pixels * _products(_network(restorer)), NETWORK_PRODUCTS


def _network(restorer: Step) -> Settings:
    start = restorer.inputs.get("start")
    return _network(start) if isinstance(start, Step) else restorer.settings["network"]


def _simulating(step: Step, images: float, side: int) -> Work:
    """Training images of a detection task. Backgrounds beyond those stored are drawn each time."""
    area, wanted = _area(step.settings["task"]["background"]), step.settings.get("network", step.settings)["training"]
    stored = sum(each.settings["images"] for each in step.upstream() if each.settings.get("split") == "train")
    yield images * area * max(0, 1 - stored / wanted["images"]), LUMPY_PIXELS
    yield images * (area + side**2) / 2, SIMULATED_PIXELS
    yield from _restoring(step, images * side**2)


def _training(network: Settings, area: int) -> Work:
    training = network["training"]
    steps = sum(stage["steps"] for stage in training.get("stages", [training]))
    pixels = (training.get("patch") or 0) ** 2 or area
    validated = training["validation_images"] * (1 + steps / training["validate_every"])
    yield (3 * steps * training["batch"] + validated) * pixels * _products(network), NETWORK_PRODUCTS
    yield steps, MASK_RCNN_STEPS if network["kind"] == "mask_rcnn" else TRAINING_STEPS
    if stage := training.get("adversarial"):
        products = 3 * _products(network) + 12 * 36 * stage["filters"] ** 2
        yield stage["steps"] * training["batch"] * pixels * products, NETWORK_PRODUCTS


def _seen(network: Settings) -> int:
    training = network["training"]
    stages = [*training.get("stages", [training]), training.get("adversarial") or {"steps": 0}]
    return training["batch"] * sum(stage["steps"] for stage in stages) * len(_depths(network))


def _depths(network: Settings) -> list[int]:
    return network["blocks"] if network["kind"] == "resnet" else [0]


def _backgrounds(step: Step) -> Work:
    images, background = step.settings["images"], step.settings["background"]
    if "size" in background:
        yield images * _area(background), LUMPY_PIXELS
    else:
        voxels = _area(background) * background["pixel"] ** 2 / background["voxel"] ** 3
        yield images / background["slices"] * voxels, PHANTOM_VOXELS


def _images(step: Step) -> Work:
    settings, area = step.settings, _area(step.settings["task"]["background"])
    measured = settings["fidelity_images"] * area * (settings["resolution"] == "lr")
    yield _stored(settings) * area, HOST_PIXELS
    yield 3 * measured, SIMULATED_PIXELS
    yield from _restoring(step, _stored(settings) * settings["crop"] ** 2 + measured)


def _restorer(step: Step) -> Work:
    network, area = step.settings["network"], _area(step.settings["task"]["background"])
    if not network.get("training"):
        yield 2, FIXED
        return
    yield from _training(network, area)
    yield from _simulating(step, _seen(network) / (4 if network["training"]["patch"] else 1), round(2 * area**0.5))


def _task_aware(step: Step) -> Work:
    images = CHUNK * step.settings["detection"]["steps"]
    yield 2 * images * _area(step.settings["task"]["background"]), SIMULATED_PIXELS
    yield 3 * images * (step.settings["crop"] + 8) ** 2 * _products(_network(step)), NETWORK_PRODUCTS


def _linear_observers(step: Step) -> Work:
    crop, images = step.settings["crop"], step.settings["training"]["images"]
    yield from _simulating(step, images + 2 * step.settings["training"]["twins"], crop)
    yield images * crop**4 / 2 + 5 * crop**6, MATRIX_PRODUCTS


def _network_observer(step: Step) -> Work:
    network, crop = step.settings["network"], step.settings["crop"]
    yield from _training(network, crop**2)
    stored = sum(each.settings.get("stored_training_images", 0) for each in step.upstream())
    if network["training"]["redraw_noise"] or stored < network["training"]["images"]:
        yield from _simulating(step, _seen(network), crop)
    yield _seen(network) * crop**2, SIMULATED_PIXELS


def _scores(step: Step) -> Work:
    images, *observers = step.upstream()
    pixels = images.settings["test_images"] * images.settings["crop"] ** 2
    yield pixels, HOST_PIXELS
    for network in (each.settings["network"] for each in observers if "network" in each.settings):
        yield pixels * _products(network) / len(_depths(network)), NETWORK_PRODUCTS


def _search_version(step: Step) -> Work:
    settings, area = step.settings, _area(step.settings["task"]["background"])
    pixels = (settings["training_images"] + settings["validation_images"]) * area
    yield 0.2, FIXED
    yield 10 * pixels * bool(step.inputs["backgrounds"] or settings["resolution"] == "lr"), SIMULATED_PIXELS
    yield from _restoring(step, pixels)


def _search_network(step: Step) -> Work:
    network, area = step.settings["network"], _area(step.settings["task"]["background"])
    pixels = _seen(network) * ((network["training"]["patch"] or 0) ** 2 or area)
    yield from _training(network, area)
    yield 5 * pixels, SIMULATED_PIXELS
    yield from _restoring(step, pixels)


def _search_scores(step: Step) -> Work:
    settings, area = step.settings, _area(step.settings["task"]["background"])
    readings = 4 if all(lesion["matched_pc"] for lesion in settings["task"]["lesions"]) else 1  # at several amplitudes
    pixels = readings * (settings["validation_images"] + settings["test_images"]) * area
    yield pixels, SIMULATED_PIXELS
    yield from _restoring(step, pixels)
    for network in (each.settings["network"] for each in step.upstream() if each.stage == "network_observers"):
        yield pixels * _products(network), NETWORK_PRODUCTS


def _weights(settings: Settings) -> int:
    network = settings["network"]
    return MASK_RCNN_BYTES if network["kind"] == "mask_rcnn" else round(4 * _products(network))


DISK: dict[str, Callable[[Settings], int]] = {
    "backgrounds:draw_backgrounds": lambda settings: 4 * settings["images"] * _area(settings["background"]),
    "search_images:draw_fields": lambda settings: 4 * settings["images"] * _area(settings["background"]),
    "images:store_images": lambda settings: 4 * _stored(settings) * (settings["crop"] ** 2 + 4),
    "search_images:measure_version": lambda settings: 20 * _area(settings["task"]["background"]),
    "search_observers:train_network": _weights,
    "search_scores:score_search": lambda settings: 24 * _area(settings["task"]["background"]),
    "restorers:train_restorer": _weights,
}
WORK: dict[str, Callable[[Step], Work]] = {
    "backgrounds:draw_backgrounds": _backgrounds,
    "search_images:draw_fields": _backgrounds,
    "images:store_images": _images,
    "search_images:measure_version": _search_version,
    "restorers:train_restorer": _restorer,
    "search_restorers:train_search_restorer": _search_network,
    "task_aware:train_task_aware": _task_aware,
    "linear_observers:train_linear_observers": _linear_observers,
    "search_observers:fit_scanners": lambda _: iter([(0.1, FIXED)]),
    "network_observers:train_network_observers": _network_observer,
    "search_observers:train_network": _search_network,
    "scores:score_test_cases": _scores,
    "search_scores:score_search": _search_scores,
    "file_study:evaluate_study": lambda _: iter([(3, FIXED)]),
    "tables:tabulate_study": lambda _: iter([(0.5, FIXED)]),
    "figures:draw_figure": lambda _: iter([(0.7, FIXED)]),
}
