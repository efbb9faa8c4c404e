"""Settings that are each valid, but impossible together."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from dprime.core.chunks import SPLITS
from dprime.core.messages import not_among
from dprime.core.nested import look_up
from dprime.core.observer import Observer
from dprime.errors import DprimeError
from dprime.io.locations import SIGNALS
from dprime.objects.breast_slices import BreastSlices
from dprime.objects.field_background import as_fields
from dprime.objects.user_slices import UserSlices
from dprime.observers.channelised import Channelised, FewOutputs
from dprime.observers.linear import LARGEST_AREA, LinearObserver
from dprime.observers.networks import NetworkObserver, ResNet
from dprime.observers.scanning import ScanningCHO
from dprime.observers.search_networks import MaskRCNN, TrainedToSearch
from dprime.restorers.user_restorers import Declared, ExternalRestorer
from dprime.workflow.adjustments import background_key
from dprime.workflow.conditions import Condition
from dprime.workflow.config.tasks import DetectionTask, SearchTask

SIZES = range(16, 513)  # of a background in which the signal's place is known


def check_limits(condition: Condition) -> None:
    task = f"tasks.{condition.task}"
    _at_most(condition, f"{task}.fidelity_images", f"{task}.test_images")
    if condition.is_search:
        _check_search(condition, condition.task_settings)
    else:
        _check_detection(condition, condition.task_settings)
    if condition.is_restored:
        _check_restorer(condition)


def _refusal(condition: Condition, key: str, reason: str) -> DprimeError:
    value = look_up(condition.config, key)
    return DprimeError(f"In the study '{condition.study}', '{key}' cannot be {value}: {reason}.")


def _at_most(condition: Condition, key: str, limit: str) -> None:
    if (look_up(condition.config, key) or 0) > (most := look_up(condition.config, limit)):
        raise _refusal(condition, key, f"the most is {most}, set by '{limit}'")


def _check_restorer(condition: Condition) -> None:
    key, task, refuse = f"restorers.{condition.images}", f"tasks.{condition.task}", partial(_refusal, condition)
    restorer, grid = condition.config.restorers[condition.images], condition.task_settings.degradation.grid
    training = getattr(restorer, "training", None)
    if isinstance(restorer, Declared):
        if restorer.scale not in (1, grid):
            raise refuse(f"{key}.scale", f"the lr images are {grid} times smaller, as set by '{task}.degradation'")
        if training and (training.patch or 0) % restorer.scale:
            raise refuse(f"{key}.training.patch", f"it must be a multiple of the scale, {restorer.scale}")
    if training and not condition.is_search:
        _at_most(condition, f"{key}.training.patch", f"{background_key(condition.config, condition.task)}.size")
        _at_most(condition, f"{key}.training.validation_images", f"{task}.validation_images")
    if stage := getattr(restorer, "detection", None):
        if condition.is_search:
            raise refuse(f"{key}.detection.weight", "the detection loss needs a signal in a known place")
        usable = [
            name
            for name, each in condition.observers.items()
            if isinstance(each, Channelised) and each.kind.endswith("_cho")
        ]
        if stage.observer not in usable:
            raise DprimeError(not_among(f"{key}.detection.observer", stage.observer, usable))
        _at_most(condition, f"{key}.detection.validation_images", f"{task}.validation_images")
    if isinstance(restorer, ExternalRestorer) and condition.is_search:
        raise refuse(f"{key}.kind", "search restores its images afresh at each amplitude, so the model must run here")
    if isinstance(restorer, ExternalRestorer) and condition.config.repeats > 1:
        raise refuse("repeats", f"'{condition.images}' is external, and has one training set")


def _check_search(condition: Condition, task: SearchTask) -> None:
    key, name = f"tasks.{condition.task}", f"search_observers.{condition.observer}"
    refuse = partial(_refusal, condition)
    background, observer = as_fields(condition.background), condition.observers[condition.observer]
    for kind, lesion in task.lesions:
        if task.signal in (kind, "either") and (lesion.shape == "sphere") != background.is_stored:
            raise refuse(f"{key}.lesions.{kind}.shape", "it must be sphere in a breast, and else disc or gaussian")
    if any(2 * task.margin >= side for side in background.sides):
        raise refuse(f"{key}.margin", f"it must be under half of the images' {min(background.sides)} pixels")
    patch = observer.training.patch or 0 if isinstance(observer, TrainedToSearch) else 0
    if any(size % task.degradation.grid for size in (*background.sides, task.template_size, patch)):
        raise refuse(f"{key}.degradation.downsampling", "it must divide the sides of the images, templates and patches")
    if isinstance(background, BreastSlices) and task.test_images <= background.slices:
        raise refuse(f"{key}.test_images", f"an interval needs two phantoms, of {background.slices} slices each")
    if isinstance(background, UserSlices):
        _check_slices(background, [kind for kind, _ in task.lesions if task.signal in (kind, "either")])
    if isinstance(condition.observers["cho"], NetworkObserver):
        raise refuse("search_observers.cho.kind", "it sets lesions' contrasts, so it must be a scanning observer")
    if isinstance(observer, ScanningCHO) and max(observer.frequencies) > task.pixels_per_degree / 2:
        raise refuse(f"{name}.frequencies", f"the most that pixels can show is {task.pixels_per_degree / 2:g}")
    if (
        isinstance(observer, MaskRCNN)
        and observer.backbone.endswith(".safetensors")
        and not Path(observer.backbone).is_file()
    ):
        raise refuse(f"{name}.backbone", "there is no such file")


def _check_slices(background: UserSlices, lesions: list[str]) -> None:
    for split in SPLITS:
        for name in ("none", *lesions):
            count = sum(each.split == split and each.lesion[0] == SIGNALS[name] for each in background.slices)
            if count < 2:
                raise DprimeError(
                    f"{background.table}: the {split} split has {count} slices with the signal '{name}', and needs 2 "
                    "or more."
                )


def _check_detection(condition: Condition, task: DetectionTask) -> None:
    key, background = f"tasks.{condition.task}", background_key(condition.config, condition.task)
    refuse, at_most, size = partial(_refusal, condition), partial(_at_most, condition), condition.background.size
    if isinstance(condition.background, UserSlices):
        raise refuse(f"{background}.kind", "slices with real lesions are for a search. Use the kind 'images'")
    if size not in SIZES:
        raise refuse(f"{background}.size", f"it must be from {SIZES[0]} to {SIZES[-1]}")
    at_most(f"{key}.crop", f"{background}.size")
    for sizes in (f"{key}.test_images", f"{key}.validation_images"):
        if task.cases(look_up(condition.config, sizes)) < 4:
            raise refuse(sizes, "with twins, the least is 8")
    if hasattr(task.signal, "length"):
        at_most(f"{key}.signal.length", f"{key}.crop")
    if size % task.degradation.grid:
        raise refuse(f"{key}.degradation.downsampling", f"it must divide '{background}.size', {size}")
    if isinstance(condition.observers[condition.observer], ResNet):
        at_most(f"observers.{condition.observer}.training.validation_images", f"{key}.validation_images")
        check_start(condition.observers, condition.observer)
    if name := condition.linear_observer:
        at_most("linear_training.validation_images", f"{key}.validation_images")
        if task.crop**2 > LARGEST_AREA and not isinstance(condition.observers[name], FewOutputs):
            raise refuse(f"{key}.crop", "the most for a Hotelling observer is 128")


def check_start(observers: Mapping[str, Observer], name: str) -> None:
    usable = [key for key, each in observers.items() if isinstance(each, LinearObserver) and each.weighs_pixels]
    if (start := getattr(observers[name], "start", None)) not in (None, *usable):
        raise DprimeError(not_among(f"observers.{name}.start", start, usable))
