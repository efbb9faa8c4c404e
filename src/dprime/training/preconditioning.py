"""The input layer of networks that classify images."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from dprime.core.blur import gaussian_blur


class SplitLocalMean(nn.Module):
    """An image as standardised channels: what each of some ever wider local means takes out, and the last mean.

    Nothing is lost. A background varies tens of times more than any signal, and a network given the image
    whole stays at chance for a long time.
    """

    offset: Tensor
    scale: Tensor

    def __init__(self, sds: Sequence[float] = (2.0,)) -> None:
        super().__init__()
        self.sds = sds  # pixels
        self.register_buffer("offset", torch.zeros(len(sds) + 1))
        self.register_buffer("scale", torch.ones(len(sds) + 1))

    def calibrate(self, images: Tensor) -> None:
        scale, self.offset = torch.std_mean(self._split(images), (0, 2, 3))
        self.scale = torch.where(scale > 0, scale, 1)

    def forward(self, images: Tensor, channels: int | None = None) -> Tensor:
        """(n, height, width) to (n, channels, height, width), channels last in memory. It may give only the first."""
        offset, scale = (each[:channels, None, None] for each in (self.offset, self.scale))
        # Arithmetic across a few interleaved channels is several times slower, so they are interleaved last.
        planes = self._split(images, channels).sub_(offset).div_(scale)
        return planes.contiguous(memory_format=torch.channels_last)

    def _split(self, images: Tensor, channels: int | None = None) -> Tensor:
        means = [images, *(gaussian_blur(images, sd=sd) for sd in self.sds)]
        return torch.stack([*(finer - coarser for finer, coarser in pairwise(means)), means[-1]][:channels], 1)
