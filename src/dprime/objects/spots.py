"""Round signals that are added to the background: a disc, and a Gaussian."""

from __future__ import annotations

import math
from abc import abstractmethod
from typing import TYPE_CHECKING, ClassVar, Literal

from pydantic import Field

from dprime.core.settings import NotZero, Positive
from dprime.core.task import Signal

if TYPE_CHECKING:
    import torch
    from torch import Tensor


class Spot(Signal):
    recommended: ClassVar[str] = "lg_cho"
    is_known: ClassVar[bool] = True
    diameter: Positive = Field(ge=0.05, le=200)
    """In pixels. A Gaussian's is at half its peak."""
    contrast: NotZero = 1
    """What it adds to the background at its peak: negative for a dark one."""

    def describe(self) -> str:
        if self.kind == "disc":
            return f"a disc of diameter {self.diameter:g} pixels and contrast {self.contrast:g}"
        return (
            f"a Gaussian spot with a peak of {self.contrast:g} and a width of {self.diameter:g} pixels at half of that"
        )

    @abstractmethod
    def stamp(self, device: torch.device) -> Tensor:
        """Its picture with a peak of 1, on a square of odd size."""

    def insert(self, backgrounds: Tensor, labels: Tensor, generator: torch.Generator) -> Tensor:
        from torch.nn.functional import pad

        from dprime.core.geometry import central

        size, device = backgrounds.shape[-1], backgrounds.device
        signal = central(pad(self.stamp(device), (size,) * 4), size)
        return backgrounds + self.contrast * labels.to(device)[:, None, None] * signal.to(backgrounds.dtype)

    def _squared_radii(self, extent: float, device: torch.device) -> Tensor:
        """Each pixel's squared distance from the centre, in radii, out to `extent` radii."""
        import torch

        radius = self.diameter / 2
        steps = torch.arange(-math.ceil(radius * extent), math.ceil(radius * extent) + 1, device=device)
        return (steps[:, None] ** 2 + steps**2) / radius**2


class Disc(Spot):
    """A sharp round signal. Every pixel whose centre lies within the disc is raised by `contrast` grey levels.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> image = dp.Disc(diameter=5, contrast=2).insert(torch.zeros(1, 16, 16), torch.tensor([1]), torch.Generator())
        >>> int((image == 2).sum())
        21
    """

    kind: Literal["disc"] = "disc"

    def stamp(self, device: torch.device) -> Tensor:
        return (self._squared_radii(1, device) <= 1).float()


class Gaussian(Spot):
    """A soft round signal. Its peak is `contrast` grey levels, and its width at half of that is `diameter` pixels.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> spot = dp.Gaussian(diameter=4, contrast=2)
        >>> image = spot.insert(torch.zeros(1, 16, 16), torch.tensor([1]), torch.Generator())
        >>> image[0, 8, [8, 10]].tolist()
        [2.0, 1.0]
    """

    kind: Literal["gaussian"] = "gaussian"

    def stamp(self, device: torch.device) -> Tensor:
        return 0.5 ** self._squared_radii(4.5, device)
