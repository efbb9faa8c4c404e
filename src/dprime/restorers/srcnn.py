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
    """`layers` convolutions with a ReLU between each two."""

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
