"""Train a restorer on MSE plus a detection loss: minus a channelised Hotelling observer's d' squared."""

import torch
import torch.nn.functional as F
from torch import Tensor

from dprime.core.chunks import CHUNK, Split, chunks
from dprime.errors import DprimeError
from dprime.io.records import Settings
from dprime.observers.channels import View, channels_of, orthonormal
from dprime.restorers.inference import apply_restorer
from dprime.restorers.network import Restorer
from dprime.simulation.simulator import Task
from dprime.training.batches import Batch, shuffled_batches
from dprime.training.loop import Schedule, Training, fit

TWINS = 16  # in a step. They share background and noise, so few give the mean difference


def squared_dprime(absent: Tensor, differences: Tensor) -> Tensor:
    """Of the Hotelling observer, from channel outputs of class 0, and of class 1 minus its twin.

    It is unbiased for Gaussian outputs. In particular no twin is paired with itself: a network could otherwise
    earn d' by making the differences noisy.
    """
    (cases, channels), twins = absent.shape, len(differences)
    products = differences @ torch.linalg.solve(torch.cov(absent.T), differences.T)
    return (products.sum() - products.trace()) / (twins * (twins - 1)) * (cases - channels - 2) / (cases - 1)


def train_for_detection(restorer: Restorer, task: Task, stage: Settings, observer: Settings, crop: int) -> Training:
    """On the crops that observers see. `stage` has the schedule, the sizes of the sets and the loss's weight."""
    channels = torch.from_numpy(orthonormal(channels_of(observer, View.central((crop, crop))))).to(task.device)
    if len(channels) > CHUNK // 2:
        raise DprimeError(f"The detection loss takes up to {CHUNK // 2} channels, not {len(channels)}.")

    def twins(split: Split, chunk: int, epoch: int = 0) -> Batch:
        """Always a whole chunk, since it is one covariance: (cases, 2, rows, columns)."""
        objects, size = task.objects(split, chunk, twins=True), crop + 2 * restorer.reach
        lr = task.measure(objects, "lr", split, chunk, size=size, draw=epoch)
        return lr.transpose(0, 1), task.measure(objects, "hr", split, chunk, size=crop, draw=epoch).transpose(0, 1)

    def objective(absent: Tensor, present: Tensor, hr: Tensor) -> Tensor:
        outputs = [each.flatten(1).double() @ channels.T for each in (absent, present - absent[: len(present)])]
        error = F.mse_loss(torch.cat([absent, present]), torch.cat([hr[:, 0], hr[: len(present), 1]]))
        return error - stage["weight"] * squared_dprime(*outputs).float()

    def loss(lr: Tensor, hr: Tensor) -> Tensor:
        restored = restorer(torch.cat([lr[:, 0], lr[:TWINS, 1]]))
        return objective(restored[: len(lr)], restored[len(lr) :], hr)

    def validation_error() -> float:
        lr, hr = held_out
        return float(objective(apply_restorer(restorer, lr[:, 0]), apply_restorer(restorer, lr[:CHUNK, 1]), hr))

    parts = [twins("validation", chunk) for chunk, _ in chunks(stage["validation_images"])]
    held_out = [torch.cat(each) for each in zip(*parts, strict=True)]
    batches = shuffled_batches(
        lambda chunk, _, epoch: twins("train", chunk, epoch),
        layout=chunks(stage["images"]),
        batch=CHUNK,
        seed=task.seed,
        purpose=f"detection/{task.repeat}",
    )
    return fit(restorer, loss, batches, validation_error, Schedule.within(stage))
