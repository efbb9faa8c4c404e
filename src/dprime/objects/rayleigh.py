"""The Rayleigh task: two points (class 0) or a line (class 1), at the centre of the image."""

from dataclasses import dataclass

import torch
from torch import Tensor

from dprime.errors import DprimeError


@dataclass(frozen=True, kw_only=True)
class RayleighSignal:
    """Points `length` - 2 apart, or `length` points in a row, each a Gaussian of `sd` pixels.

    >>> pair, line = RayleighSignal(length=7).images(128)
    >>> float(line[64, 64])
    1.0
    """

    length: int = 7
    sd: float = 1.375
    amplitude: float = 1.0

    def __post_init__(self) -> None:
        if self.length < 3 or self.sd <= 0:
            raise DprimeError(f"A Rayleigh signal needs a length of 3 or more and a positive sd: {self}.")

    def images(self, size: int) -> Tensor:
        """The two signals, shape (2, size, size), each scaled so that its brightest pixel is `amplitude`."""
        pixels = torch.arange(size, dtype=torch.float64) - size // 2

        def profile(centres: Tensor) -> Tensor:
            total = torch.exp(-0.5 * ((pixels[:, None] - centres) / self.sd) ** 2).sum(1)
            return total / total.max()

        pair = profile(torch.tensor([-0.5, 0.5]) * (self.length - 2))
        line = profile(torch.arange(self.length) - (self.length - 1) / 2)
        return (self.amplitude * profile(torch.zeros(1))[:, None] * torch.stack([pair, line])[:, None]).float()

    def insert(self, backgrounds: Tensor, labels: Tensor, generator: torch.Generator) -> Tensor:
        signals = self.images(backgrounds.shape[-1]).to(
            backgrounds.device, torch.promote_types(backgrounds.dtype, torch.float32)
        )
        return signals.index_select(0, labels.to(backgrounds.device)).add_(backgrounds)
