"""Train a restorer on MSE plus a detection loss: minus a channelised Hotelling observer's d' squared."""

import torch
import torch.nn.functional as F
from torch import Tensor

from dprime.core.chunks import CHUNK, Split, chunks
from dprime.errors import DprimeError
from dprime.observers.channelised import Channelised
from dprime.observers.channels import View
from dprime.observers.detectability import squared_dprime
from dprime.restorers.inference import apply_restorer
from dprime.restorers.network import RestorerNetwork
from dprime.restorers.settings import DetectionStage
from dprime.simulation.simulator import Simulator
from dprime.training.batches import Batch, ShuffledBatches
from dprime.training.loop import Schedule, Training, fit

TWINS = 16  # in a step. They share background and noise, so few give the mean difference


def train_for_detection(
    restorer: RestorerNetwork, simulator: Simulator, stage: DetectionStage, observer: Channelised, crop: int
) -> Training:
    """On the crops that observers see. `stage` has the schedule, the sizes of the sets and the loss's weight."""
    channels = torch.from_numpy(observer.basis(View.central((crop, crop)))).to(simulator.device)
    if len(channels) > CHUNK // 2:
        raise DprimeError(f"The detection loss takes up to {CHUNK // 2} channels, not {len(channels)}.")

    def twins(split: Split, chunk: int, epoch: int = 0) -> Batch:
        """Always a whole chunk, since it is one covariance: (cases, 2, rows, columns)."""
        objects = simulator.objects(split, chunk, twins=True, absent_first=True)
        size = crop + 2 * restorer.receptive_field
        lr = simulator.measure(objects, "lr", split, chunk, size=size, draw=epoch)
        return lr.transpose(0, 1), simulator.measure(objects, "hr", split, chunk, size=crop, draw=epoch).transpose(0, 1)

    def objective(absent: Tensor, present: Tensor, hr: Tensor) -> Tensor:
        outputs = [each.flatten(1).double() @ channels.T for each in (absent, present - absent[: len(present)])]
        error = F.mse_loss(torch.cat([absent, present]), torch.cat([hr[:, 0], hr[: len(present), 1]]))
        return error - stage.weight * squared_dprime(*outputs).float()

    def loss(lr: Tensor, hr: Tensor) -> Tensor:
        restored = restorer(torch.cat([lr[:, 0], lr[:TWINS, 1]]))
        return objective(restored[: len(lr)], restored[len(lr) :], hr)

    def validation_error() -> float:
        lr, hr = held_out
        return float(objective(apply_restorer(restorer, lr[:, 0]), apply_restorer(restorer, lr[:CHUNK, 1]), hr))

    parts = [twins("validation", chunk) for chunk, _ in chunks(stage.validation_images)]
    held_out = [torch.cat(each) for each in zip(*parts, strict=True)]
    batches = ShuffledBatches(
        lambda chunk, _, epoch: twins("train", chunk, epoch),
        layout=chunks(stage.images),
        batch=CHUNK,
        seed=simulator.seed,
        purpose=f"detection/{simulator.repeat}",
    )
    return fit(restorer, loss, batches, validation_error, Schedule.within(stage))
