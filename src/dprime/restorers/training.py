"""Train a restorer on pairs of lr and hr images of a task."""

from dataclasses import replace

import torch
import torch.nn.functional as F
from torch import Tensor

from dprime.chunks import Split, chunks
from dprime.formats import Settings
from dprime.restorers.inference import apply_restorer
from dprime.restorers.layers import Restorer, trim
from dprime.restorers.srgan import Adversary, Discriminator
from dprime.simulation.task import Task
from dprime.training.batches import Batch, shuffled_batches
from dprime.training.loop import Schedule, Training, fit
from dprime.training.weights import on_device

PATCHES_PER_IMAGE = 4  # in each epoch: simulating an image costs about as much as training on one patch


class RestorerTrainer:
    def __init__(self, restorer: Restorer, task: Task, settings: Settings) -> None:
        self.restorer, self.task, self.settings = restorer, task, settings
        self.schedule = Schedule.within(settings)
        self.batches = shuffled_batches(
            lambda chunk, count, epoch: self.pairs("train", chunk, count, epoch),
            images=settings["images"],
            batch=settings["batch"],
            seed=task.seed,
            purpose=f"restorer/{task.repeat}",
        )

    def pairs(self, split: Split, chunk: int, count: int, epoch: int = 0) -> Batch:
        """lr, with the margin that the network consumes, and hr: whole, or in patches that move each epoch."""
        task, reach, patch = self.task, self.restorer.reach, self.settings["patch"]
        objects = task.objects(split, chunk)
        lr = task.measure(objects, "lr", split, chunk, size=task.size + 2 * reach)[:count]
        hr = task.measure(objects, "hr", split, chunk, size=task.size)[:count]
        if patch is None:
            return lr, hr
        image = torch.arange(count).repeat(PATCHES_PER_IMAGE)
        y, x = torch.randint(
            task.size - patch + 1, (2, len(image)), generator=task.stream(f"patches/{epoch}", split, chunk)
        )

        def cut(images: Tensor, size: int) -> Tensor:
            return images.unfold(1, size, 1).unfold(2, size, 1)[image, y, x]

        return cut(lr, patch + 2 * reach), cut(hr, patch)

    def validation_mse(self) -> float:
        total, pixels = 0.0, 0
        for chunk, count in chunks(self.settings["validation_images"]):
            lr, hr = self.pairs("validation", chunk, count)
            total += float(F.mse_loss(apply_restorer(self.restorer, lr), hr, reduction="sum"))
            pixels += hr.numel()
        return total / pixels

    def minimise_mse(self) -> Training:
        self.restorer.first.calibrate(trim(self._sample()[0], self.restorer.reach))

        def loss(lr: Tensor, hr: Tensor) -> Tensor:
            return F.mse_loss(self.restorer(lr), hr)

        return fit(self.restorer, loss, self.batches, self.validation_mse, self.schedule)

    def play_against(self, discriminator: Discriminator, stage: Settings) -> Training:
        """The second stage of a GAN. The weights that it starts from, best in MSE but no GAN's, are not kept."""
        adversary = on_device(Adversary(self.restorer, discriminator, stage["weight"]), self.task.device)
        discriminator.input.calibrate(self._sample()[1])
        schedule = replace(self.schedule, steps=stage["steps"], learning_rate=stage["learning_rate"])
        return fit(adversary, adversary, self.batches, self.validation_mse, schedule, keep_start=False)

    def _sample(self) -> Batch:
        return self.pairs("train", *chunks(self.settings["images"])[0])
