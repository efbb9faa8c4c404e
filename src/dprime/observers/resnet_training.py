"""Train a network observer on one version of a task's images."""

from collections.abc import Callable, Iterable

import torch
import torch.nn.functional as F
from torch import Tensor

from dprime.core.chunks import chunks
from dprime.io.records import Settings
from dprime.observers.resnet import ResNetObserver
from dprime.observers.scoring import alternating_roc, score_cases
from dprime.training.batches import Batch, shuffled_batches
from dprime.training.loop import Schedule, Training, fit


def flipped(images: Tensor, epoch: int) -> Tensor:
    """Each image in one of its four flips, so that any four epochs in a row show all of them."""
    flip = ((torch.arange(len(images), device=images.device) // 2 + epoch) % 4)[:, None, None]
    images = torch.where(flip % 2 == 1, images.flip(-1), images)
    return torch.where(flip >= 2, images.flip(-2), images)


def train_network_observer(
    observer: ResNetObserver,
    training_cases: Callable[[int, int, int], Tensor],
    validation_cases: Callable[[], Iterable[Tensor]],
    settings: Settings,
    *,
    seed: int,
    repeat: int = 0,
) -> Training:
    """Minimise cross-entropy, and keep the weights of highest validation AUC.

    `training_cases(chunk, count, draw)` gives images whose classes alternate, with the noise of that draw.
    """

    def examples(chunk: int, count: int, epoch: int) -> Batch:
        images = training_cases(chunk, count, epoch + 1 if settings["redraw_noise"] else 0)
        labels = (torch.arange(count, device=images.device) % 2).float()
        return flipped(images, epoch) if settings["flips"] else images, labels

    def loss(images: Tensor, labels: Tensor) -> Tensor:
        return F.binary_cross_entropy_with_logits(observer(images), labels)

    def validation_error() -> float:
        return 1 - alternating_roc(score_cases([observer], validation_cases())[0]).auc

    observer.input.calibrate(training_cases(*chunks(settings["images"])[0], 0))
    batches = shuffled_batches(
        examples, layout=chunks(settings["images"]), batch=settings["batch"], seed=seed, purpose=f"observer/{repeat}"
    )
    return fit(observer, loss, batches, validation_error, Schedule.within(settings))
