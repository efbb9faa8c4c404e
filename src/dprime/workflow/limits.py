"""Settings that are each valid, but impossible together."""

from functools import partial
from pathlib import Path

from dprime.core.messages import not_among
from dprime.core.nested import look_up
from dprime.errors import DprimeError
from dprime.workflow.conditions import MEASURED, Condition

LARGEST_LINEAR_CROP = 128  # its covariance takes 2 GB in float64


def _refusal(condition: Condition, key: str, reason: str) -> DprimeError:
    value = look_up(condition.settings, key)
    return DprimeError(f"In the study '{condition.study}', '{key}' cannot be {value}: {reason}.")


def _at_most(condition: Condition, key: str, limit: str) -> None:
    if (look_up(condition.settings, key) or 0) > (most := look_up(condition.settings, limit)):
        raise _refusal(condition, key, f"the most is {most}, set by '{limit}'")


def _check_restorer(condition: Condition) -> None:
    key, refuse = f"restorers.{condition.images}", partial(_refusal, condition)
    restorer, degradation = look_up(condition.settings, key), f"tasks.{condition.task}.degradation"
    factor = look_up(condition.settings, degradation)["downsampling"]
    if restorer.get("scale", 1) not in (1, factor):
        raise refuse(
            f"{key}.scale", f"the lr images are {factor} times smaller, as set by '{degradation}.downsampling'"
        )
    if ((restorer.get("training") or {}).get("patch") or 0) % restorer.get("scale", 1):
        raise refuse(f"{key}.training.patch", f"it must be a multiple of the scale, {restorer['scale']}")
    if stage := restorer.get("detection"):
        if condition.is_search:
            raise refuse(f"{key}.detection.weight", "the detection loss needs a signal in a known place")
        channelised = [name for name, each in condition.observers.items() if each["kind"].endswith("_cho")]
        if stage["observer"] not in channelised:
            raise DprimeError(not_among(f"{key}.detection.observer", stage["observer"], channelised))
        _at_most(condition, f"{key}.detection.validation_images", f"tasks.{condition.task}.validation_images")
    if restorer["kind"] == "external" and condition.is_search:
        raise refuse(f"{key}.kind", "search restores its images afresh at each amplitude, so the model must run here")
    if restorer["kind"] == "external" and condition.settings["repeats"] > 1:
        raise refuse("repeats", f"'{condition.images}' is external, and has one training set")


def check_search_limits(condition: Condition) -> None:
    key, name = f"tasks.{condition.task}", f"search_observers.{condition.observer}"
    task, observer = look_up(condition.settings, key), look_up(condition.settings, name)
    background, refuse = task["background"], partial(_refusal, condition)
    _at_most(condition, f"{key}.fidelity_images", f"{key}.test_images")
    if condition.images not in MEASURED:
        _check_restorer(condition)
    in_noise = background["kind"] == "power_law"
    for lesion in task["lesions"]:
        if (task["lesions"][lesion]["shape"] == "sphere") == in_noise:
            raise refuse(
                f"{key}.lesions.{lesion}.shape", "it must be disc or gaussian in noise, and sphere in a breast"
            )
    sides = [background[side] for side in ("height", "width") if side in background]
    if any(2 * task["margin"] >= side for side in sides):
        raise refuse(f"{key}.margin", f"it must be under half of the images' {min(sides)} pixels")
    sizes = [*sides, task["template_size"], observer.get("training", {}).get("patch") or 0]
    if any(size % task["degradation"]["downsampling"] for size in sizes):
        raise refuse(f"{key}.degradation.downsampling", "it must divide the sides of the images, templates and patches")
    if background["kind"] == "breast_phantom" and task["test_images"] <= background["slices"]:
        raise refuse(f"{key}.test_images", f"an interval needs two phantoms, of {background['slices']} slices each")
    if "training" in condition.observers["cho"]:
        raise refuse("search_observers.cho.kind", "it sets lesions' contrasts, so it must be a scanning observer")
    if max(observer.get("frequencies", [0])) > task["pixels_per_degree"] / 2:
        raise refuse(f"{name}.frequencies", f"the most that pixels can show is {task['pixels_per_degree'] / 2:g}")
    if observer.get("backbone", "").endswith(".safetensors") and not Path(observer["backbone"]).is_file():
        raise refuse(f"{name}.backbone", "there is no such file")


def check_limits(condition: Condition) -> None:
    settings, task = condition.settings, f"tasks.{condition.task}"
    refuse, at_most = partial(_refusal, condition), partial(_at_most, condition)
    at_most(f"{task}.crop", "background.size")
    at_most(f"{task}.fidelity_images", f"{task}.test_images")
    if "length" in look_up(settings, f"{task}.signal"):
        at_most(f"{task}.signal.length", f"{task}.crop")
    if settings["background"]["size"] % look_up(settings, f"{task}.degradation.downsampling"):
        raise refuse(
            f"{task}.degradation.downsampling", f"it must divide 'background.size', {settings['background']['size']}"
        )
    if condition.images not in MEASURED:
        _check_restorer(condition)
    if settings["restorers"].get(condition.images, {}).get("training"):
        training = f"restorers.{condition.images}.training"
        at_most(f"{training}.patch", "background.size")
        at_most(f"{training}.validation_images", f"{task}.validation_images")
    observer = settings["observers"][condition.observer]
    if "training" in observer:
        at_most(f"observers.{condition.observer}.training.validation_images", f"{task}.validation_images")
        if observer["start"] is None:
            return
        linear = [name for name, each in settings["observers"].items() if not {"training", "source"} & {*each}]
        if observer["start"] not in linear:
            raise DprimeError(not_among(f"observers.{condition.observer}.start", observer["start"], linear))
    at_most("linear_training.validation_images", f"{task}.validation_images")
    if look_up(settings, f"{task}.crop") > LARGEST_LINEAR_CROP:
        raise refuse(f"{task}.crop", f"the most for a linear observer is {LARGEST_LINEAR_CROP}")
