"""A U-Net (Ronneberger, Fischer and Brox, MICCAI 2015) that predicts what must be added to an image."""

from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dprime.core.devices import full_precision, low_precision
from dprime.restorers.layers import Readout, WhitenedConv
from dprime.restorers.network import RestorerNetwork
from dprime.training.batches import Batch

FIRST_KERNEL = 5


def _convolution(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, 3, stride, padding=1)
    nn.init.kaiming_normal_(layer.weight)
    return nn.Sequential(layer, nn.ReLU(inplace=True))


class UNet(RestorerNetwork):
    """A U-Net for denoising, or for removing artefacts. It always sees whole images.

    Args:
        levels: How many times it halves the image.
        filters: The filters at full size. Each level has twice as many as the one before.
        mixed_precision: Whether to compute in bfloat16 inside, on hardware that has it.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> dp.restore(dp.UNet(levels=1, filters=4), torch.rand(2, 32, 32)).shape
        torch.Size([2, 32, 32])
    """

    scale_of_residual: Tensor

    def __init__(self, *, levels: int = 2, filters: int = 16, mixed_precision: bool = False) -> None:
        super().__init__()
        self.mixed_precision, widths = mixed_precision, [filters * 2**level for level in range(levels)]
        self.first, self.last = WhitenedConv(filters, FIRST_KERNEL), Readout(filters, 3)
        self.down = nn.ModuleList(
            nn.Sequential(_convolution(width, 2 * width, 2), _convolution(2 * width, 2 * width)) for width in widths
        )
        self.up = nn.ModuleList(nn.ConvTranspose2d(2 * width, width, 2, 2) for width in widths)
        self.merge = nn.ModuleList(_convolution(2 * width, width) for width in widths)
        self.register_buffer("scale_of_residual", torch.ones(()))

    def calibrate(self, pairs: Iterator[Batch]) -> None:
        lr, hr = next(pairs)
        self.first.calibrate(lr)
        self.scale_of_residual = (hr - lr).square().mean().sqrt()

    def span(self, size: int, whole: int) -> int:
        return whole

    def forward(self, images: Tensor) -> Tensor:
        (height, width), step, edge = images.shape[-2:], 2 ** len(self.down), FIRST_KERNEL // 2
        padding = edge, edge + -width % step, edge, edge + -height % step
        features, skipped = self.first(F.pad(images, padding, mode="replicate")), []
        with low_precision(images.device, self.mixed_precision), full_precision():
            features = F.relu(features)
            for down in self.down:
                skipped.append(features)
                features = down(features)
            for up, merge in zip(reversed(self.up), reversed(self.merge), strict=True):
                features = up(features)
                features = merge(torch.cat([features, skipped.pop().to(features.dtype)], 1))
            residual = self.last(F.pad(features, (1,) * 4))
        return images + self.scale_of_residual * residual[:, :height, :width].to(images.dtype)
