"""Train a restorer on pairs of lr and hr images of a task."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Protocol

import torch
import torch.nn.functional as F
from torch import Tensor

from dprime.core.chunks import Split
from dprime.core.streams import stream
from dprime.io.records import Settings
from dprime.restorers.inference import apply_restorer
from dprime.restorers.network import Restorer, Unchanged
from dprime.restorers.srgan import Adversary, Discriminator
from dprime.systems.blur import ImagingSystem
from dprime.training.batches import Batch, shuffled_batches
from dprime.training.loop import Schedule, Training, fit
from dprime.training.weights import on_device


class PairedTask(Protocol):
    """A task of either kind."""

    seed: int
    repeat: int
    device: torch.device
    system: ImagingSystem

    def layout(self, split: Split, count: int) -> list[tuple[int, int]]: ...

    def pairs(
        self, split: Split, chunk: int, count: int, epoch: int, *, restorer: Restorer, patch: int | None
    ) -> Batch: ...


def training_pairs(task: PairedTask, restorer: Restorer, images: int, patch: int | None = None) -> Iterator[Batch]:
    """One pass over the first `images`, a chunk at a time."""
    chunks = (task.pairs("train", *part, 0, restorer=restorer, patch=patch) for part in task.layout("train", images))
    return (pairs for pairs in chunks if len(pairs[0]))


def input_noise(task: PairedTask, restorer: Restorer, objects: Tensor) -> float:
    """The SD of the noise that the imaging system leaves in a restorer's input, from two measurements of `objects`."""
    first, second = (
        task.system.measure(objects, restorer.takes, stream(task.seed, f"noise level/{draw}")) for draw in range(2)
    )
    return float((first - second).square().mean() / 2) ** 0.5


class RestorerTrainer:
    def __init__(self, restorer: Restorer, task: PairedTask, settings: Settings) -> None:
        self.restorer, self.task, self.settings = restorer, task, settings
        self.schedule = Schedule.within(settings)
        self.batches = shuffled_batches(
            lambda chunk, count, epoch: self.pairs("train", chunk, count, epoch),
            layout=task.layout("train", settings["images"]),
            batch=settings["batch"],
            seed=task.seed,
            purpose=f"restorer/{task.repeat}",
        )

    def pairs(self, split: Split, chunk: int, count: int, epoch: int = 0) -> Batch:
        return self.task.pairs(split, chunk, count, epoch, restorer=self.restorer, patch=self.settings["patch"])

    def validation_mse(self) -> float:
        return self._validation_mse(self.restorer)

    def lr_mse(self) -> float:
        """What the validation error is with no restorer."""
        return self._validation_mse(Unchanged(self.restorer.reach))

    def minimise_mse(self) -> Training:
        self.restorer.calibrate(self._samples())

        def loss(lr: Tensor, hr: Tensor) -> Tensor:
            return F.mse_loss(self.restorer(lr), hr)

        return fit(self.restorer, loss, self.batches, self.validation_mse, self.schedule)

    def play_against(self, discriminator: Discriminator, stage: Settings) -> Training:
        """The second stage of a GAN. The weights that it starts from, best in MSE but no GAN's, are not kept."""
        adversary = on_device(Adversary(self.restorer, discriminator, stage["weight"]), self.task.device)
        discriminator.input.calibrate(next(self._samples())[1])
        schedule = replace(self.schedule, steps=stage["steps"], learning_rate=stage["learning_rate"])
        return fit(adversary, adversary, self.batches, self.validation_mse, schedule, keep_start=False)

    def _validation_mse(self, restorer: Restorer) -> float:
        total, pixels = 0.0, 0
        for part in self.task.layout("validation", self.settings["validation_images"]):
            lr, hr = self.task.pairs("validation", *part, 0, restorer=restorer, patch=self.settings["patch"])
            total += float(F.mse_loss(apply_restorer(restorer, lr), hr, reduction="sum"))
            pixels += hr.numel()
        return total / pixels

    def _samples(self) -> Iterator[Batch]:
        return training_pairs(self.task, self.restorer, self.settings["images"], self.settings["patch"])
