"""SRCNN (Dong, Loy, He and Tang, IEEE TPAMI 38, 295, 2016)."""

import torch
from torch import nn

from dprime.restorers.layers import Readout, ResidualRestorer, WhitenedConv


def _near_identity(filters: int, kernel: int) -> nn.Conv2d:
    """So that a deep network starts out like a shallow one, and depth costs it little training time."""
    layer = nn.Conv2d(filters, filters, kernel)
    with torch.no_grad():
        nn.init.kaiming_normal_(layer.weight).mul_(0.25).add_(nn.init.dirac_(torch.empty_like(layer.weight)))
    return layer


class SRCNN(ResidualRestorer):
    """A plain convolutional network for super-resolution, with a ReLU between each two convolutions.

    It adds its output to its input. Train it with `train_restorer`, and apply it with `restore`.

    Args:
        layers: The number of convolutions.
        filters: The filters in each but the last.
        first_kernel: The size of the first convolution, in pixels.
        kernel: The size of the others.
        mixed_precision: Whether to compute in bfloat16 inside, on hardware that has it.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> dp.restore(dp.SRCNN(filters=8), torch.rand(2, 32, 32)).shape
        torch.Size([2, 32, 32])
    """

    def __init__(
        self,
        *,
        layers: int = 3,
        filters: int = 32,
        first_kernel: int = 9,
        kernel: int = 5,
        mixed_precision: bool = False,
    ) -> None:
        rest = nn.Sequential(nn.ReLU(inplace=True))
        for _ in range(layers - 2):
            rest.extend([_near_identity(filters, kernel), nn.ReLU(inplace=True)])
        rest.append(Readout(filters, kernel))
        super().__init__(WhitenedConv(filters, first_kernel), rest, mixed_precision=mixed_precision)
