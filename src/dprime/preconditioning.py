"""The input layer of networks that classify images."""

import torch
from torch import Tensor, nn

from dprime.degradation.blur import gaussian_blur

LOCAL_SD = 2.0  # pixels


class SplitLocalMean(nn.Module):
    """An image as two standardised channels: its local mean, and the rest. Nothing is lost.

    A lumpy background varies tens of times more than any signal, and a network given the image whole
    stays at chance for a long time.
    """

    offset: Tensor
    scale: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("offset", torch.zeros(2))
        self.register_buffer("scale", torch.ones(2))

    def calibrate(self, images: Tensor) -> None:
        scale, self.offset = torch.std_mean(self._split(images), (0, 1, 2))
        self.scale = torch.where(scale > 0, scale, 1)

    def forward(self, images: Tensor) -> Tensor:
        """(n, height, width) to (n, 2, height, width), channels last in memory."""
        return ((self._split(images) - self.offset) / self.scale).permute(0, 3, 1, 2)

    def _split(self, images: Tensor) -> Tensor:
        local = gaussian_blur(images, sd=LOCAL_SD)
        return torch.stack([images - local, local], -1)
