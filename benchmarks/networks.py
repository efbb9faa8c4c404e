"""Inference and training, against the same networks in plain float32 PyTorch."""

from contextlib import redirect_stdout
from itertools import repeat

import torch
import torch.nn.functional as F
from timing import DEVICE, peak_flops, race, run
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

import dprime
from dprime.core.devices import has_bfloat16
from dprime.core.geometry import central
from dprime.restorers.inference import apply_restorer
from dprime.training.loop import Schedule, fit
from dprime.training.weights import on_device

SCALE = 16 if DEVICE.type == "cuda" else 1
FASTEST = torch.bfloat16 if has_bfloat16(DEVICE) else torch.float32


class Residual(nn.Sequential):
    def forward(self, features):
        branch = super().forward(features)
        cut = (features.shape[-1] - branch.shape[-1]) // 2
        return branch + (features[..., cut:-cut, cut:-cut] if cut else features)


def plain_srcnn(layers, filters, padding):
    middle = [each for _ in range(layers - 2) for each in (nn.Conv2d(filters, filters, 5, padding=padding), nn.ReLU())]
    first, last = nn.Conv2d(1, filters, 9, padding=padding), nn.Conv2d(filters, 1, 5, padding=padding)
    return Residual(first, nn.ReLU(), *middle, last).to(DEVICE)


def normalised(filters, padding):
    return nn.Conv2d(filters, filters, 3, padding=padding, bias=False), nn.BatchNorm2d(filters)


def plain_srgan(blocks, filters):
    trunk = [Residual(*normalised(filters, 0), nn.PReLU(), *normalised(filters, 0)) for _ in range(blocks)]
    layers = nn.Conv2d(1, filters, 9), nn.PReLU(), Residual(*trunk, *normalised(filters, 0)), nn.Conv2d(filters, 1, 9)
    return Residual(*layers).to(DEVICE)


def plain_resnet(blocks, filters):
    first = nn.Conv2d(1, filters, 6, 2, 2, bias=False), nn.BatchNorm2d(filters), nn.ReLU()
    trunk = [
        nn.Sequential(Residual(*normalised(filters, 1), nn.ReLU(), *normalised(filters, 1)), nn.ReLU())
        for _ in range(blocks)
    ]
    return nn.Sequential(*first, *trunk, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(filters, 1)).to(DEVICE)


def floor(function):
    with FlopCounterMode(display=False) as counter:
        function()
    return counter.get_total_flops() / peak_flops(FASTEST)


@torch.no_grad()
def inference():
    """As an observer's job restores its crop, and as `dprime.restore` does whole images."""

    def compare(layers, filters, size, crop, count):
        images = 50 + torch.randn(count, size, size, device=DEVICE)
        ours = on_device(dprime.SRCNN(layers=layers, filters=filters, mixed_precision=True), DEVICE).eval()
        plain, window = plain_srcnn(layers, filters, "same"), central(images, crop + 2 * ours.receptive_field)
        race(
            f"SRCNN, {layers} layers of {filters}: {crop} of {size} pixels, {count} images",
            lambda: apply_restorer(ours, window) if crop < size else dprime.restore(ours, images),
            lambda: [plain(batch[:, None]) for batch in images.split(8 * SCALE)],
            floor=count * floor(lambda: plain_srcnn(layers, filters, 0)(window[:1, None])),
            target=4 if crop < size else 2,
        )

    for case in ((3, 32, 128, 64, 100), (6, 32, 128, 48, 50), (3, 24, 160, 160, 40), (4, 48, 512, 512, 3)):
        compare(*case[:-1], SCALE * case[-1])


def training():
    def compare(what, ours, plain, inputs, targets, loss, steps):
        ours, optimiser = on_device(ours, DEVICE), torch.optim.Adam(plain.parameters(), 1e-4)
        schedule = Schedule(steps=steps, learning_rate=1e-4, validate_every=steps, patience=1)

        def plain_steps(count=steps):
            for _ in range(count):
                optimiser.zero_grad()
                loss(plain(inputs[:, None])[:, 0], targets).backward()
                optimiser.step()

        def our_steps():
            with redirect_stdout(None):
                fit(ours, lambda x, y: loss(ours(x), y), repeat((inputs, targets)), lambda: 0.0, schedule)

        race(
            f"{what}: {steps} steps of {len(inputs)}",
            our_steps,
            plain_steps,
            floor=steps * floor(lambda: plain_steps(1)),
            target=2.5 if DEVICE.type == "cuda" else 2,
        )

    def pairs(network, batch, patch):
        lr = torch.randn(batch, *[patch + 2 * network.receptive_field] * 2, device=DEVICE)
        return lr, central(lr, patch), F.mse_loss, 10 * SCALE

    for layers, filters, batch, patch in ((3, 32, 16, 32), (5, 32, 24, 64)):
        ours = dprime.SRCNN(layers=layers, filters=filters, mixed_precision=True)
        what = f"SRCNN, {layers} layers of {filters}, patches of {patch}"
        compare(what, ours, plain_srcnn(layers, filters, 0), *pairs(ours, batch, patch))
    for blocks, filters, batch, patch in ((2, 32, 16, 32), (4, 64, 8, 48)):
        ours = dprime.SRGAN(blocks=blocks, filters=filters, mixed_precision=True)
        what = f"SRGAN's generator, {blocks} blocks of {filters}, patches of {patch}"
        compare(what, ours, plain_srgan(blocks, filters), *pairs(ours, batch, patch))
    for blocks, filters, batch, size in ((2, 32, 40, 48), (4, 32, 32, 128)):
        ours = dprime.ResNetObserver(size=size, blocks=blocks, filters=filters, mixed_precision=True)
        cases = torch.randn(batch, size, size, device=DEVICE), torch.arange(batch, device=DEVICE) % 2.0
        what, loss = f"ResNet, {blocks} blocks of {filters}, {size} pixels", F.binary_cross_entropy_with_logits
        compare(what, ours, plain_resnet(blocks, filters), *cases, loss, 10 * SCALE)


BENCHMARKS = inference, training

if __name__ == "__main__":
    run(*BENCHMARKS)
