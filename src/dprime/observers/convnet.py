"""A small fully convolutional observer, told neither the spectrum nor the signal."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dprime.core.devices import full_precision, low_precision
from dprime.observers.search_network import SearchNetwork
from dprime.restorers.layers import Readout
from dprime.training.preconditioning import SplitLocalMean

BANDS = (1.0, 2.0, 4.0, 8.0, 16.0)  # octaves, as the SDs of local means, in pixels
DILATIONS = (2, 4, 8)


class DilatedConv(nn.Conv2d):
    """A 3 x 3 convolution of the pixels that lie `step` apart.

    In float32 on a CPU, torch takes three times as long over its gradient as over a plain convolution's. So in
    training there, each grid of such pixels is made an image of its own, and that is convolved.
    """

    def __init__(self, filters: int, step: int) -> None:
        super().__init__(filters, filters, 3, padding=step, dilation=step)

    def forward(self, features: Tensor) -> Tensor:
        (count, filters, height, width), step = features.shape, self.dilation[0]
        is_slow = self.training and features.is_cpu and features.dtype == torch.float32
        if not is_slow or height % step or width % step:
            return super().forward(features)
        rows, columns = height // step, width // step
        grids = features.permute(0, 2, 3, 1).reshape(count, rows, step, columns, step, filters)
        grids = grids.permute(0, 2, 4, 1, 3, 5).reshape(-1, rows, columns, filters).permute(0, 3, 1, 2)
        grids = F.conv2d(grids, self.weight, self.bias, padding=1).permute(0, 2, 3, 1)
        pixels = grids.reshape(count, step, step, rows, columns, filters).permute(0, 3, 1, 4, 2, 5)
        return pixels.reshape(count, height, width, filters).permute(0, 3, 1, 2)


class ConvNetObserver(SearchNetwork):
    """Five convolutions of the high-passed image, which give each location's log likelihood ratio.

    No layer has a stride, so every pixel is treated alike.
    """

    pooling = "mean"

    def __init__(self, *, filters: int = 16, mixed_precision: bool = False) -> None:
        super().__init__()
        self.mixed_precision = mixed_precision
        self.input = SplitLocalMean(BANDS)
        self.first = nn.Conv2d(len(BANDS), filters, 5, padding=2)
        self.hidden = nn.ModuleList(DilatedConv(filters, step) for step in DILATIONS)
        self.last = Readout(filters, 1)
        self.bias = nn.Parameter(torch.zeros(()))

    def respond(self, images: Tensor) -> Tensor:
        # Without the last local mean: its spread depends on the field's size, and it says nothing of lesions.
        bands = self.input(images, len(BANDS))
        with low_precision(images.device, self.mixed_precision), full_precision():
            features = self.first(bands)
            for layer in self.hidden:
                features = features + layer(F.relu(features))
            return (4 * self.last(features).float() + self.bias)[:, None]  # log ratios span tens

    def loss(self, inputs: Tensor, targets: Tensor) -> Tensor:
        """Cross-entropy over every searched location and "no lesion", which is as likely as all of them together."""
        images, searched = inputs[:, 0], inputs[:, 1].flatten(1)
        logits = self.respond(images).flatten(1) - searched.sum(1, keepdim=True).log()
        logits = F.pad(logits.masked_fill(searched == 0, -torch.inf), (0, 1))
        radius, row, column = targets.T
        return F.cross_entropy(
            logits, torch.where(radius > 0, row.long() * images.shape[-1] + column.long(), searched.shape[1])
        )
