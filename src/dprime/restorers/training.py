"""Train a restorer on pairs of lr and hr images of a task."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from dprime.core.arrays import as_array
from dprime.core.chunks import CHUNK, Split
from dprime.core.streams import initial_weights, stream
from dprime.core.system import System
from dprime.errors import DprimeError
from dprime.restorers.inference import apply_restorer
from dprime.restorers.layers import ResidualRestorer
from dprime.restorers.network import RestorerNetwork, Unchanged
from dprime.restorers.settings import AdversarialStage, GANTraining, RestorerTraining
from dprime.restorers.srgan import Adversary, Discriminator
from dprime.statistics.frequencies import Rings
from dprime.training.architecture import architecture
from dprime.training.batches import Batch, ShuffledBatches
from dprime.training.loop import Schedule, Training, fit
from dprime.training.weights import on_device, training_curves


class PairedImages(Protocol):
    """What simulates a source's lr and hr images."""

    seed: int
    repeat: int
    device: torch.device
    system: System

    def layout(self, split: Split, count: int) -> list[tuple[int, int]]: ...

    def pairs(
        self, split: Split, chunk: int, count: int, epoch: int, *, restorer: RestorerNetwork, patch: int | None
    ) -> Batch: ...


def prepare(network: RestorerNetwork, source: PairedImages, training: RestorerTraining | None) -> dict[str, Any]:
    """Train or fit a restorer where it needs that, and look at what it gives. Gives what its record should say."""
    on_device(network, source.device).eval()
    sample = next(training_pairs(source, network, 32))
    network.input_noise = input_noise(source, network, sample[1])
    if training is None:
        network.calibrate(training_pairs(source, network, CHUNK))
        return network.review(sample)
    if not any(each.requires_grad for each in network.parameters()):
        raise DprimeError("It has no weights to train. Leave its 'training' out.")
    trainer = RestorerTrainer(network, source, training)
    phases = {"mse": trainer.minimise_mse()}
    layers = {"network": architecture(network)} if isinstance(network, ResidualRestorer) else {}
    spectra = {}
    if isinstance(training, GANTraining):
        spectra = {"hr": trainer.validation_power(None), "mse": trainer.validation_power(network)}
        with initial_weights(source.seed, training.purpose("discriminator", source.repeat)):
            discriminator = Discriminator(filters=training.adversarial.filters, mixed_precision=network.mixed_precision)
        phases["adversarial"] = trainer.play_against(discriminator, training.adversarial)
        layers["discriminator"] = architecture(discriminator)
        spectra["adversarial"] = trainer.validation_power(network)
    learned = phases["mse"].kept.validation_error < trainer.lr_mse()  # a GAN then gives up MSE on purpose
    record = {"curves": training_curves(phases), "learned": learned, "architecture": layers, "spectra": spectra}
    return record | network.review(sample)


def training_pairs(
    source: PairedImages, restorer: RestorerNetwork, images: int, patch: int | None = None
) -> Iterator[Batch]:
    """One pass over the first `images`, a chunk at a time."""
    chunks = (
        source.pairs("train", *part, 0, restorer=restorer, patch=patch) for part in source.layout("train", images)
    )
    return (pairs for pairs in chunks if len(pairs[0]))


def input_noise(source: PairedImages, restorer: RestorerNetwork, objects: Tensor) -> float:
    """The SD of the noise that the imaging system leaves in a restorer's input, from two measurements of `objects`."""
    takes = "lr" if restorer.takes == "measurement" else restorer.takes
    first, second = (
        source.system.image(objects, takes, stream(source.seed, f"noise level/{draw}")) for draw in range(2)
    )
    return float((first - second).square().mean() / 2) ** 0.5


class RestorerTrainer:
    def __init__(self, restorer: RestorerNetwork, source: PairedImages, settings: RestorerTraining) -> None:
        self.restorer, self.source, self.settings = restorer, source, settings
        self.schedule = Schedule.within(settings)
        self.batches = ShuffledBatches(
            lambda chunk, count, epoch: self.pairs("train", chunk, count, epoch),
            layout=settings.moved(source.layout("train", settings.images)),
            batch=settings.batch,
            seed=source.seed,
            purpose=settings.purpose("restorer", source.repeat),
        )

    def pairs(self, split: Split, chunk: int, count: int, epoch: int = 0) -> Batch:
        return self.source.pairs(split, chunk, count, epoch, restorer=self.restorer, patch=self.settings.patch)

    def validation_mse(self) -> float:
        return self._validation_mse(self.restorer)

    def lr_mse(self) -> float:
        """What the validation error is with no restorer."""
        return self._validation_mse(Unchanged(self.restorer.receptive_field))

    def validation_power(self, restorer: RestorerNetwork | None) -> list[list[float]]:
        """Rows of a frequency and the power there, of some validation images: restored, or without a restorer, hr."""
        part = self.source.layout("validation", self.settings.validation_images)[0]
        lr, hr = self.pairs("validation", *part)
        images = as_array(apply_restorer(restorer, lr) if restorer else hr).astype(float)
        rings = Rings(images.shape[1:])
        return np.column_stack([rings.frequencies, rings.power(images) / len(images)]).tolist()

    def minimise_mse(self) -> Training:
        self.restorer.calibrate(self._samples())

        def loss(lr: Tensor, hr: Tensor) -> Tensor:
            return F.mse_loss(self.restorer(lr), hr)

        return fit(self.restorer, loss, self.batches, self.validation_mse, self.schedule)

    def play_against(self, discriminator: Discriminator, stage: AdversarialStage) -> Training:
        """The second stage of a GAN. The weights that it starts from, best in MSE but no GAN's, are not kept."""
        adversary = on_device(Adversary(self.restorer, discriminator, stage.weight), self.source.device)
        discriminator.input.calibrate(next(self._samples())[1])
        schedule = Schedule.within(self.settings, stage)
        return fit(adversary, adversary, self.batches, self.validation_mse, schedule, keep_start=False)

    def _validation_mse(self, restorer: RestorerNetwork) -> float:
        total, pixels = 0.0, 0
        for part in self.source.layout("validation", self.settings.validation_images):
            lr, hr = self.source.pairs("validation", *part, 0, restorer=restorer, patch=self.settings.patch)
            total += float(F.mse_loss(apply_restorer(restorer, lr), hr, reduction="sum"))
            pixels += hr.numel()
        return total / pixels

    def _samples(self) -> Iterator[Batch]:
        return training_pairs(self.source, self.restorer, self.settings.images, self.settings.patch)
