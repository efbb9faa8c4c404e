"""The training loop, with the best weights on validation data kept, and a stop on a plateau."""

import math
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, fields
from typing import NamedTuple

import torch
from torch import Tensor, nn

from dprime.errors import DprimeError
from dprime.formats import Settings
from dprime.progress import track
from dprime.training.batches import Batch
from dprime.training.optimisers import OPTIMISERS

NAN_CHECK_STEPS = 50  # reading a loss makes the host wait for a GPU, so not at every step


@dataclass(frozen=True, kw_only=True)
class Schedule:
    steps: int
    learning_rate: float
    validate_every: int
    patience: int  # validations without a new best, after which training stops
    cosine_decay: bool = True
    optimiser: str = "adam"

    @classmethod
    def within(cls, settings: Settings) -> "Schedule":
        """The schedule among a network's training settings."""
        return cls(**{field.name: settings[field.name] for field in fields(cls) if field.name in settings})

    def rate(self, step: int) -> float:
        """The learning rate at `step`, counted from 1."""
        if not self.cosine_decay:
            return self.learning_rate
        warm_up = min(1, step / min(200, 0.05 * self.steps))
        return self.learning_rate * warm_up * (1 + math.cos(math.pi * (step - 1) / self.steps)) / 2


class Point(NamedTuple):
    """One point of a training curve."""

    step: int
    training_loss: float | None  # the mean since the point before
    validation_error: float


@dataclass
class Training:
    curve: list[Point]
    kept: Point


def fit(
    model: nn.Module,
    loss: Callable[[Tensor, Tensor], Tensor],
    batches: Iterator[Batch],
    validation_error: Callable[[], float],
    schedule: Schedule,
    *,
    keep_start: bool = True,
) -> Training:
    """Train `model`, and leave it in evaluation mode with the weights of least validation error.

    The starting weights compete too, unless `keep_start` is off.
    """

    def validate(step: int, training_loss: float | None) -> Point:
        model.eval()
        with torch.no_grad():
            point = Point(step, training_loss, validation_error())
        if not math.isfinite(point.validation_error):
            raise DprimeError(f"The validation error is {point.validation_error} at step {step}.")
        print(point)
        return point

    optimiser = OPTIMISERS[schedule.optimiser](model)
    curve = [validate(0, None)]
    kept = curve[0] if keep_start else curve[0]._replace(validation_error=math.inf)
    weights = deepcopy(model.state_dict())
    loss_sum: Tensor | float = 0.0
    data_sum: Tensor | float = 0.0  # finite as long as all the data are
    model.train()
    for step, (inputs, targets) in track(
        zip(range(1, schedule.steps + 1), batches, strict=False), schedule.steps, "training"
    ):
        value = loss(inputs, targets)
        optimiser.step(value, schedule.rate(step))
        loss_sum, data_sum = loss_sum + value.detach(), data_sum + inputs.mean() + targets.mean()
        due = step % schedule.validate_every == 0 or step == schedule.steps
        if (due or step % NAN_CHECK_STEPS == 0) and not math.isfinite(loss_sum):
            raise _not_finite(step, math.isfinite(data_sum), schedule)
        if due:
            curve.append(validate(step, float(loss_sum) / (step - curve[-1].step)))
            if curve[-1].validation_error < kept.validation_error:
                kept, weights = curve[-1], deepcopy(model.state_dict())
            elif step - kept.step >= schedule.patience * schedule.validate_every:
                break
            loss_sum = 0.0
            model.train()
    model.load_state_dict(weights)
    model.eval()
    return Training(curve, kept)


def _not_finite(step: int, data_are_finite: bool, schedule: Schedule) -> DprimeError:
    cause = (
        f"training diverged. Lower its learning_rate, now {schedule.learning_rate:g}"
        if data_are_finite
        else "the training images hold NaN or infinite values"
    )
    return DprimeError(f"The loss turned NaN or infinite by step {step}: {cause}.")
