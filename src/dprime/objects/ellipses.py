"""Overlapping ellipses of many sizes and contrasts: objects for a restorer to learn from."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from dprime.core.chunks import CHUNK, Split
from dprime.core.settings import Positive, Real, Span, Whole
from dprime.core.task import Background

if TYPE_CHECKING:
    from torch import Generator, Tensor

AREA = 64**2  # pixels, to which `ellipses` refers


class RandomEllipses(Background):
    """Uniform ellipses at random places, which add up. The logarithms of their axes and contrasts are uniform.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> dp.RandomEllipses(size=32, radii=(2, 8)).draw("train", 0, 2, torch.Generator()).shape
        torch.Size([2, 32, 32])
    """

    kind: Literal["ellipses"] = "ellipses"
    ellipses: Whole = Field(default=8, ge=1, le=100)
    """How many there are in 64 x 64 pixels."""
    radii: Span = (1.5, 24)
    """The least and the greatest half-axis, in pixels."""
    least_contrast: Positive = 2
    """Each is brighter or darker than its surround by at least this."""
    most_contrast: Positive = 200
    """And by at most this."""
    level: Real = 0
    """The value outside them all."""
    diameter: Positive | None = None
    """In CT, that of a disc of water about them, in mm. If null, the system decides."""

    def describe(self) -> str:
        return (
            f"random ellipses with half-axes of {self.radii[0]:g} to {self.radii[1]:g} pixels and contrasts of "
            f"±{self.least_contrast:g} to ±{self.most_contrast:g}"
        )

    @property
    def body(self) -> float | None:
        return self.diameter

    def draw(self, split: Split, chunk: int, count: int, generator: Generator) -> Tensor:
        import torch

        device, ellipses = generator.device, math.ceil(self.ellipses * self.size**2 / AREA)
        draws = torch.rand(ellipses, 7, CHUNK, 1, 1, generator=generator, device=device)[:, :, :count]
        images = torch.full((count, self.size, self.size), self.level, device=device)
        # Each is drawn in a window that holds the largest, so that time grows with the image's area alone.
        side, least = min(self.size, 2 * math.ceil(self.radii[1]) + 3), max(0.5, self.radii[0])
        steps, case = torch.arange(side, device=device), torch.arange(count, device=device)[:, None, None]
        for y, x, radius, shape, turn, contrast, sign in draws:
            long_axis = least * (self.radii[1] / least) ** radius
            short_axis = (long_axis / 3**shape).clamp_min(least)
            top, left = ((at * self.size - side // 2).long().clamp(0, self.size - side) for at in (y, x))
            rows, columns = top + steps[:, None], left + steps
            down, across = rows - y * self.size, columns - x * self.size
            cos, sin = torch.cos(math.pi * turn), torch.sin(math.pi * turn)
            distance = torch.hypot((across * cos + down * sin) / long_axis, (down * cos - across * sin) / short_axis)
            covered = ((1 - distance) * short_axis + 0.5).clamp(0, 1)  # in part, along its edge
            strength = self.least_contrast * (self.most_contrast / self.least_contrast) ** contrast
            images[case, rows, columns] += covered * strength.copysign(sign - 0.5)
        return images
