"""SRCNN (Dong, Loy, He and Tang, IEEE TPAMI 38, 295, 2016)."""

from torch import nn

from dprime.restorers.layers import Readout, Restorer, WhitenedConv


class SRCNN(Restorer):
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
            hidden = nn.Conv2d(filters, filters, kernel)
            nn.init.kaiming_normal_(hidden.weight)  # the default start fades through eight layers
            rest.extend([hidden, nn.ReLU(inplace=True)])
        rest.append(Readout(filters, kernel))
        super().__init__(WhitenedConv(filters, first_kernel), rest, mixed_precision=mixed_precision)
