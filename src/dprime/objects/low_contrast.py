"""The low-contrast phantom of the US FDA's protocol LCD_CT, and its inserts. Values are in HU."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, ClassVar, Literal, Self

from pydantic import Field, model_validator

from dprime.core.chunks import Split
from dprime.core.settings import NonNegative, NotZero, Positive, Real
from dprime.core.task import Background, ExactDisc, Signal
from dprime.errors import DprimeError
from dprime.objects.ellipses import RandomEllipses

if TYPE_CHECKING:
    from torch import Generator, Tensor

INSERTS = {3: (14, 45), 5: (7, 135), 7: (5, 225), 10: (3, 315)}  # by diameter in mm: contrast in HU, and angle
SAMPLES = 8  # a side of a pixel, to find how much of it a disc covers


class LowContrastPhantom(Background):
    """A disc of water, for `CT`. Its images are the `size` × `size` pixels about the insert, in HU.

    A restorer is trained on random ellipses instead, because on the phantom it would learn where the inserts are.

    Examples:
        >>> import dprime as dp
        >>> task = dp.Task(dp.LowContrastPhantom(size=32), dp.Insert(diameter=5))
        >>> task.background.describe()
        'a uniform water phantom of 200 mm'
    """

    kind: Literal["low_contrast"] = "low_contrast"
    is_cheap: ClassVar[bool] = True
    diameter: Positive = 200
    """In mm."""

    def describe(self) -> str:
        return f"a uniform water phantom of {self.diameter:g} mm"

    @property
    def distribution(self) -> Literal["known"]:
        return "known"

    @property
    def body(self) -> float:
        return self.diameter

    def for_restorers(self) -> Background:
        return RandomEllipses(size=self.size, diameter=self.diameter)

    def draw(self, split: Split, chunk: int, count: int, generator: Generator) -> Tensor:
        import torch

        return torch.zeros(1, self.size, self.size, device=generator.device).expand(count, -1, -1)


class Insert(Signal):
    """A uniform disc in a CT phantom, whose size is in mm and whose contrast is in HU.

    `CT` projects it from its formula, and centres its images on it.

    Examples:
        >>> import dprime as dp
        >>> dp.Insert(diameter=5, contrast=7).describe()
        'a disc of 5 mm, 40 mm from the centre, with a contrast of 7 HU'
    """

    kind: Literal["insert"] = "insert"
    recommended: ClassVar[str] = "lg_cho"
    is_known: ClassVar[bool] = True
    diameter: Positive = Field(default=5, ge=0.05, le=200)
    """In mm."""
    contrast: NotZero | None = None
    """In HU. If null, the protocol's: 14 for 3 mm, 7 for 5 mm, 5 for 7 mm, and 3 for 10 mm."""
    distance: NonNegative = 40
    """From the phantom's centre, in mm."""
    angle: Real | None = None
    """In degrees, anticlockwise from the right. If null, 45, 135, 225 and 315 for those four, and else 45."""
    pixel: Positive | None = None  # taken from the system

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.contrast is None and self.diameter not in INSERTS:
            raise ValueError("an insert needs a contrast, unless its diameter is the protocol's 3, 5, 7 or 10 mm")
        return self

    def describe(self) -> str:
        # A study may vary the diameter, so the protocol's contrast is given for each.
        by_diameter = ", ".join(f"{contrast} HU at {diameter} mm" for diameter, (contrast, _) in INSERTS.items())
        contrast = f"a contrast of {self.contrast:g} HU" if self.contrast else f"its usual contrast ({by_diameter})"
        return f"a disc of {self.diameter:g} mm, {self.distance:g} mm from the centre, with {contrast}"

    @property
    def exact_disc(self) -> ExactDisc:
        contrast, angle = INSERTS.get(self.diameter, (0, 45))  # type: ignore[call-overload]
        radians = math.radians(angle if self.angle is None else self.angle)
        place = -self.distance * math.sin(radians), self.distance * math.cos(radians)
        return ExactDisc(self.diameter, self.contrast or contrast, place)

    def on_pixels(self, pixel: float | None) -> Self:
        if not pixel:
            raise DprimeError(
                "An insert's size is in mm, so it needs a system with a pixel size, as CT is. Use a disc."
            )
        return self.model_copy(update={"pixel": pixel})

    def insert(self, backgrounds: Tensor, labels: Tensor, generator: Generator) -> Tensor:
        import torch

        size, radius = backgrounds.shape[-1], self.diameter / 2 / self.on_pixels(self.pixel).pixel  # type: ignore[operator]
        if 2 * radius > size - 2:
            raise DprimeError(f"An insert of {self.diameter:g} mm does not fit in a background of {size} pixels.")
        steps = (torch.arange(size * SAMPLES) + 0.5) / SAMPLES - 0.5 - size // 2
        covered = (steps[:, None].hypot(steps) <= radius).float().view(size, SAMPLES, size, SAMPLES).mean((1, 3))
        return backgrounds + (self.exact_disc.contrast * labels[:, None, None] * covered).to(backgrounds)
