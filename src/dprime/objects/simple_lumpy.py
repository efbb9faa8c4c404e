"""The simple lumpy background (Rolland and Barrett, Journal of the Optical Society of America A 9, 649, 1992)."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar, Literal

from pydantic import Field

from dprime.core.chunks import CHUNK, Split
from dprime.core.settings import NonNegative, NotZero, Positive, Real, Whole
from dprime.core.task import Background

if TYPE_CHECKING:
    from torch import Generator, Tensor


class Lumpy(Background):
    """A Poisson number of equal Gaussian lumps, at uniform places. Its ideal observer can be computed, by sampling.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> dp.Lumpy(size=32, lumps=3).draw("test", 0, 2, torch.Generator()).shape
        torch.Size([2, 32, 32])
    """

    kind: Literal["lumpy"] = "lumpy"
    is_cheap: ClassVar[bool] = True
    size: Whole = Field(default=64, ge=1, le=4096)
    lumps: NonNegative = Field(default=5, le=1000)
    """Their mean number in an image."""
    height: NotZero = 40
    """Of a lump, at its peak."""
    sd: Positive = Field(default=7, ge=0.5)
    """Of a lump, in pixels."""
    level: Real = 0
    """The value under the lumps."""
    fixed: bool = False
    """Every case has the same lumps, so that the background is known."""

    def describe(self) -> str:
        what = "one fixed lumpy background" if self.fixed else "lumpy backgrounds"
        return (
            f"{what} of {self.size} × {self.size} pixels, "
            f"with a mean of {self.lumps:g} Gaussian lumps of height {self.height:g} and SD {self.sd:g} pixels"
        )

    @property
    def distribution(self) -> Literal["known", "lumps"]:
        return "known" if self.fixed or not self.lumps else "lumps"

    def draw(self, split: Split, chunk: int, count: int, generator: Generator) -> Tensor:
        import torch

        if self.fixed:
            places = self.places(torch.Generator().manual_seed(0))[:, :1].to(generator.device)
        else:
            places = self.places(generator)[:, :count]
        down, across = self.profiles(places)
        return (self.height * down.mT @ across + self.level).expand(count, -1, -1)

    def places(self, generator: Generator) -> Tensor:
        """The rows and columns of a chunk's lumps, as (2, cases, most lumps). One that a case lacks is at infinity."""
        import torch

        counts = torch.poisson(torch.full((CHUNK, 1), self.lumps, device=generator.device), generator)
        most = max(1, int(counts.max()))
        places = self.size * torch.rand(2, CHUNK, most, generator=generator, device=generator.device) - 0.5
        return places.where(torch.arange(most, device=generator.device) < counts, torch.inf)

    def profiles(self, places: Tensor) -> Tensor:
        """A lump is the product of one along its rows and one along its columns. These have a last axis of pixels."""
        import torch

        return torch.exp(-0.5 * ((torch.arange(self.size, device=places.device) - places[..., None]) / self.sd) ** 2)
