"""Settings that are each valid, but impossible together."""

from dprime.config.messages import not_among
from dprime.config.nested import look_up
from dprime.errors import DprimeError
from dprime.plan.conditions import MEASURED, Condition

LARGEST_LINEAR_CROP = 128  # its covariance takes 2 GB in float64


def check_limits(condition: Condition) -> None:
    settings, task = condition.settings, f"tasks.{condition.task}"

    def refuse(key: str, reason: str) -> DprimeError:
        return DprimeError(f"In the study '{condition.study}', '{key}' cannot be {look_up(settings, key)}: {reason}.")

    def at_most(key: str, limit: str) -> None:
        if (look_up(settings, key) or 0) > look_up(settings, limit):
            raise refuse(key, f"the most is {look_up(settings, limit)}, set by '{limit}'")

    at_most(f"{task}.crop", "background.size")
    at_most(f"{task}.fidelity_images", f"{task}.test_images")
    if "length" in look_up(settings, f"{task}.signal"):
        at_most(f"{task}.signal.length", f"{task}.crop")
    if settings["background"]["size"] % look_up(settings, f"{task}.degradation.downsampling"):
        raise refuse(
            f"{task}.degradation.downsampling", f"it must divide 'background.size', {settings['background']['size']}"
        )
    if condition.images not in MEASURED:
        training = f"restorers.{condition.images}.training"
        at_most(f"{training}.patch", "background.size")
        at_most(f"{training}.validation_images", f"{task}.validation_images")

    observer = settings["observers"][condition.observer]
    if "training" in observer:
        at_most(f"observers.{condition.observer}.training.validation_images", f"{task}.validation_images")
        if observer["start"] is None:
            return
        linear = [name for name, each in settings["observers"].items() if "training" not in each]
        if observer["start"] not in linear:
            raise DprimeError(not_among(f"observers.{condition.observer}.start", observer["start"], linear))
    at_most("linear_training.validation_images", f"{task}.validation_images")
    if look_up(settings, f"{task}.crop") > LARGEST_LINEAR_CROP:
        raise refuse(f"{task}.crop", f"the most for a linear observer is {LARGEST_LINEAR_CROP}")
