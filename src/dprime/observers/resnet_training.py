"""Train a network observer on one version of a task's images."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from dprime.core.image_set import ImageSet
from dprime.core.observer import score_batches
from dprime.core.streams import initial_weights
from dprime.errors import DprimeError
from dprime.observers.linear import LinearObserver
from dprime.observers.networks import ResNet, ResNetTraining
from dprime.observers.resnet import ResNetObserver
from dprime.statistics.summary import validation_summary
from dprime.training.architecture import architecture
from dprime.training.batches import Batch, ShuffledBatches
from dprime.training.loop import Schedule, Training, fit
from dprime.training.weights import on_device, training_curves


def flipped(images: Tensor, epoch: int) -> Tensor:
    """Each image in one of its four flips, so that any four epochs in a row show all of them."""
    flip = ((torch.arange(len(images), device=images.device) // 2 + epoch) % 4)[:, None, None]
    images = torch.where(flip % 2 == 1, images.flip(-1), images)
    return torch.where(flip >= 2, images.flip(-2), images)


def train_resnet(observer: ResNet, images: ImageSet) -> tuple[ResNetObserver, dict[str, Any]]:
    """At each of its depths. Gives the best network on the validation cases, and its record."""
    sample, start = images.batch("validation", 0, 1).images, observer.start
    if sample.shape[1] != sample.shape[2]:
        raise DprimeError(f"A ResNet reads square images, not {tuple(sample.shape[1:])}. Give the region a size.")
    if start is not None and not (isinstance(start, LinearObserver) and start.weighs_pixels):
        raise DprimeError(f"A ResNet starts from one of our linear observers, as RegularisedHotelling(), not {start}.")
    if start and not start.record:
        start = start.replace().fit(images)
    networks: dict[int, Any] = {}
    trainings: dict[int, Training] = {}
    for blocks in observer.blocks:
        with initial_weights(images.seed, observer.training.purpose("observer", images.repeat)):
            networks[blocks] = on_device(observer.network(size=sample.shape[1], blocks=blocks), sample.device)
        if start:
            networks[blocks].start_from(start.model.weights[start.record["chosen"]], start.model.midpoint)
        trainings[blocks] = _train(networks[blocks], images, observer.training)
    best = min(trainings, key=lambda blocks: trainings[blocks].kept.validation_error)
    return networks[best], _validate(networks[best], images, observer.training) | {
        "network": {"size": sample.shape[1], "blocks": best},
        "curves": training_curves({f"{blocks} blocks": training for blocks, training in trainings.items()}),
        "kept_step": trainings[best].kept.step,
        "start": start.model.name if start else None,
        "architecture": {"network": architecture(networks[best])},
    }


def _train(network: ResNetObserver, images: ImageSet, training: ResNetTraining) -> Training:
    """Minimise cross-entropy, and keep the weights of highest validation AUC."""

    def examples(chunk: int, count: int, epoch: int) -> Batch:
        batch = images.batch("train", chunk, count, draw=epoch + 1 if training.redraw_noise else 0)
        labels = torch.from_numpy(batch.labels).to(batch.images)
        return flipped(batch.images, epoch) if training.flips else batch.images, labels

    def loss(inputs: Tensor, labels: Tensor) -> Tensor:
        return F.binary_cross_entropy_with_logits(network(inputs), labels)

    def validation_error() -> float:
        return 1 - _validate(network, images, training)["validation_auc"]

    layout, purpose = (
        training.moved(images.layout("train", training.images)),
        training.purpose("observer", images.repeat),
    )
    network.input.calibrate(images.batch("train", *layout[0]).images)
    batches = ShuffledBatches(examples, layout=layout, batch=training.batch, seed=images.seed, purpose=purpose)
    return fit(network, loss, batches, validation_error, Schedule.within(training))


def _validate(network: ResNetObserver, images: ImageSet, training: ResNetTraining) -> dict[str, Any]:
    return validation_summary(score_batches([network], images.batches("validation", training.validation_images))[0])
