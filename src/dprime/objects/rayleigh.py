"""The Rayleigh task: two points (class 0) or a line (class 1), at the centre of the image."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar, Literal

from pydantic import Field

from dprime.core.settings import Positive, Real, Whole
from dprime.core.task import Signal

if TYPE_CHECKING:
    from torch import Generator, Tensor


class RayleighSignal(Signal):
    """A test of resolution: two points (class 0) or a line (class 1).

    The two points are `length` − 2 pixels apart, and the line is `length` points in a row. Each point is a Gaussian of
    `sd` pixels.

    Examples:
        >>> import dprime as dp
        >>> pair, line = dp.RayleighSignal(length=7).images(128)
        >>> float(line[64, 64])
        1.0
    """

    kind: Literal["rayleigh"] = "rayleigh"
    is_known: ClassVar[bool] = True
    length: Whole = Field(default=7, ge=3)
    """L: the line's length, and 2 more than the distance between the two points, in pixels."""
    sd: Positive = Field(default=1.375, ge=0.1)
    """SD of the Gaussian at each point, in pixels."""
    amplitude: Real = 1
    """Each signal's brightest pixel."""

    def describe(self) -> str:
        return f"a line of length {self.length} pixels, which must be told from two points"

    def describe_details(self) -> list[str]:
        return [
            "A line of length L was L points one pixel apart, and the two points lay L − 2 pixels apart. Each point "
            f"was a Gaussian of SD {self.sd:g} pixels, and each signal was scaled to a peak of {self.amplitude:g}."
        ]

    def images(self, size: int) -> Tensor:
        """The two signals, shape (2, size, size), each scaled so that its brightest pixel is `amplitude`."""
        import torch

        pixels = torch.arange(size, dtype=torch.float64) - size // 2

        def profile(centres: Tensor) -> Tensor:
            total = torch.exp(-0.5 * ((pixels[:, None] - centres) / self.sd) ** 2).sum(1)
            return total / total.max()

        pair = profile(torch.tensor([-0.5, 0.5]) * (self.length - 2))
        line = profile(torch.arange(self.length) - (self.length - 1) / 2)
        return (self.amplitude * profile(torch.zeros(1))[:, None] * torch.stack([pair, line])[:, None]).float()

    def insert(self, backgrounds: Tensor, labels: Tensor, generator: Generator) -> Tensor:
        """The backgrounds, (n, size, size), with the two points where the label is 0 and the line where it is 1."""
        signals = self.images(backgrounds.shape[-1]).to(backgrounds.device)
        return signals.index_select(0, labels.to(backgrounds.device)) + backgrounds
