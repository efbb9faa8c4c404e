"""The training loop, with the best weights on validation data kept, and a stop on a plateau."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, fields
from itertools import islice
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from dprime.core.devices import gpu_problem
from dprime.core.progress import logger, track
from dprime.core.settings import Section
from dprime.errors import DprimeError
from dprime.training.batches import Batch, ShuffledBatches
from dprime.training.checkpoints import CURRENT, checkpointing
from dprime.training.optimisers import Optimiser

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
    def within(cls, *sections: Section) -> "Schedule":
        """The schedule among a network's training settings. Later sections win."""
        settings = {key: value for section in sections for key, value in section}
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


@dataclass
class Progress:
    """All that a training has come to, outside its model and its optimiser."""

    curve: list[Point]
    kept: Point
    weights: dict[str, Tensor]  # at `kept`
    step: int = 0
    loss_sum: Tensor | float = 0.0  # since the last point
    data_sum: Tensor | float = 0.0  # finite as long as all the data are
    is_over: bool = False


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

    Within a job, a training that was killed goes on from its last checkpoint, to the same result. For that, whatever
    changes as it trains must be in `model`, in `batches` or in torch's global generators.
    """

    def validate(step: int, training_loss: float | None) -> Point:
        model.eval()
        with torch.no_grad():
            point = Point(step, training_loss, validation_error())
        if not math.isfinite(point.validation_error):
            raise DprimeError(f"The validation error is {point.validation_error} at step {step}.")
        logger.debug("%s", point)
        return point

    def advance(inputs: Tensor, targets: Tensor) -> None:
        now.step = step = now.step + 1
        value = loss(inputs, targets)
        value.backward()
        optimiser.step(schedule.rate(step))
        now.loss_sum, now.data_sum = now.loss_sum + value.detach(), now.data_sum + inputs.mean() + targets.mean()
        due = step % schedule.validate_every == 0 or step == schedule.steps
        if (due or step % NAN_CHECK_STEPS == 0) and not math.isfinite(now.loss_sum):
            raise _not_finite(step, math.isfinite(now.data_sum), schedule)
        if due:
            now.curve.append(point := validate(step, float(now.loss_sum) / (step - now.curve[-1].step)))
            if point.validation_error < now.kept.validation_error:
                now.kept, now.weights = point, deepcopy(model.state_dict())
            now.is_over = step - now.kept.step >= schedule.patience * schedule.validate_every
            now.loss_sum = 0.0
            model.train()

    optimiser, checkpoints = Optimiser(schedule.optimiser, model), CURRENT.get()
    with checkpointing(None):  # a training within this one, as of an observer to validate with, is not the step's next
        if checkpoints and (saved := checkpoints.next_training()):
            now = _restored(saved, model, optimiser, batches)
        else:
            first = validate(0, None)
            kept = first if keep_start else first._replace(validation_error=math.inf)
            now = Progress([first], kept, deepcopy(model.state_dict()))
        model.train()
        was_over, left = now.is_over, schedule.steps - now.step
        for batch in () if was_over else track(islice(batches, left), left, "training"):
            advance(*batch)
            if now.is_over:
                break
            if checkpoints and checkpoints.is_due:
                checkpoints.save(_state(now, model, optimiser, batches))
    model.load_state_dict(now.weights)
    model.eval()
    if checkpoints and not was_over:  # the step may have more to do, and be killed in that
        now.is_over = True
        checkpoints.save(_state(now, model, optimiser, batches))
    return Training(now.curve, now.kept)


def _state(now: Progress, model: nn.Module, optimiser: Optimiser, batches: Iterator[Batch]) -> dict[str, Any]:
    return {
        "progress": vars(now) | {"curve": [_plain(point) for point in now.curve], "kept": _plain(now.kept)},
        "model": now.weights if now.is_over else model.state_dict(),
        "optimiser": None if now.is_over else optimiser.state,
        "batches": batches.position if isinstance(batches, ShuffledBatches) else None,
        "generator": torch.get_rng_state(),
        "gpu_generator": None if gpu_problem() else torch.cuda.get_rng_state(),
    }


def _plain(point: Point) -> tuple[int, float | None, float]:
    """Without NumPy's numbers, which torch's safe reader refuses."""
    return point.step, point.training_loss, float(point.validation_error)


def _restored(state: dict[str, Any], model: nn.Module, optimiser: Optimiser, batches: Iterator[Batch]) -> Progress:
    now = Progress(**state["progress"])
    now.curve, now.kept = [Point(*point) for point in now.curve], Point(*now.kept)
    logger.info("training goes on from its checkpoint, at step %d", now.step)
    model.load_state_dict(state["model"])
    if not now.is_over:
        optimiser.load(state["optimiser"])
    if isinstance(batches, ShuffledBatches):
        batches.seek(state["batches"])
    else:
        deque(islice(batches, now.step), maxlen=0)
    torch.set_rng_state(state["generator"])
    if state["gpu_generator"] is not None and not gpu_problem():
        torch.cuda.set_rng_state(state["gpu_generator"])
    return now


def _not_finite(step: int, data_are_finite: bool, schedule: Schedule) -> DprimeError:
    cause = (
        f"training diverged. Lower its learning_rate, now {schedule.learning_rate:g}"
        if data_are_finite
        else "the training images hold NaN or infinite values"
    )
    return DprimeError(f"The loss turned NaN or infinite by step {step}: {cause}.")
