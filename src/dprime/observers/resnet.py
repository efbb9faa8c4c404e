"""A residual network as an observer. With enough depth and data it approaches the ideal one."""

from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dprime.core.devices import full_precision, low_precision
from dprime.training.preconditioning import SplitLocalMean


class ResidualBlock(nn.Sequential):
    def __init__(self, filters: int) -> None:
        last_norm = nn.BatchNorm2d(filters)
        nn.init.zeros_(last_norm.weight)  # each block starts as the identity, so depth costs no training speed
        super().__init__(
            nn.Conv2d(filters, filters, 3, padding=1, bias=False),
            nn.BatchNorm2d(filters),
            nn.ReLU(inplace=True),
            nn.Conv2d(filters, filters, 3, padding=1, bias=False),
            last_norm,
        )

    def forward(self, features: Tensor) -> Tensor:
        return F.relu(features + super().forward(features), inplace=True)


class ResNetObserver(nn.Module):
    """The network inside the observer `ResNet`: a fixed linear term, plus a residual network.

    It takes images of shape (n, size, size), and returns the log odds of class 1, with shape (n,). The linear term is
    zero unless `start_from` sets it, and the network's output starts at zero.

    Args:
        size: The side of the images, in pixels.
        blocks: The number of residual blocks.
        filters: The filters in each convolution.
        stride: The stride of the first convolution.
        head: `dense` weighs each location, for a signal in a known place. `pooled` takes each feature's mean and
            maximum, for a signal anywhere.
        mixed_precision: Whether to compute in bfloat16 inside, on hardware that has it.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> dp.ResNetObserver(size=16, blocks=1, filters=4)(torch.rand(3, 16, 16)).shape
        torch.Size([3])
    """

    takes_planes = True  # its input has no axis of channels
    template: Tensor
    midpoint: Tensor

    def __init__(
        self,
        *,
        size: int,
        blocks: int,
        filters: int = 32,
        stride: int = 2,
        head: Literal["dense", "pooled"] = "pooled",
        mixed_precision: bool = False,
    ) -> None:
        super().__init__()
        self.pooled, self.mixed_precision = head == "pooled", mixed_precision
        self.register_buffer("template", torch.zeros(size, size))
        self.register_buffer("midpoint", torch.zeros(size, size))
        self.input = SplitLocalMean()
        self.layers = nn.Sequential(
            nn.Conv2d(2, filters, 3 * stride, stride, padding=stride, bias=False),
            nn.BatchNorm2d(filters),
            nn.ReLU(inplace=True),
            *(ResidualBlock(filters) for _ in range(blocks)),
        )
        self.head = nn.Linear(filters * (2 if self.pooled else (size // stride) ** 2), 1)
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def start_from(self, template: Tensor, midpoint: Tensor) -> None:
        """Begin as a Hotelling observer, whose log odds are w (g - the midpoint of the class means)."""
        self.template.copy_(template.view_as(self.template))
        self.midpoint.copy_(midpoint.view_as(self.midpoint))

    def forward(self, images: Tensor) -> Tensor:
        channels = self.input(images)
        with low_precision(images.device, self.mixed_precision), full_precision():
            maps = self.layers(channels)
        if self.pooled:
            # The mean has two stages: the first is fast in low precision, and the second averages its rounding away.
            means = F.avg_pool2d(maps, 4, ceil_mode=True).to(images.dtype).permute(0, 2, 3, 1).mean((1, 2))
            features = torch.cat([means, F.max_pool2d(maps, maps.shape[-2:]).flatten(1).to(images.dtype)], 1)
        else:
            # Adam moves every weight alike, so thousands of them would swing the output at each step.
            features = maps.permute(0, 2, 3, 1).flatten(1).to(images.dtype) / maps.shape[-1]
        return ((images - self.midpoint) * self.template).sum((1, 2)) + self.head(features)[:, 0]
