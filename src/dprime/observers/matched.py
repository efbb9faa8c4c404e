"""Non-prewhitening observers, whose one channel is the signal itself, filtered or not."""

from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from dprime.core.arrays import Values
from dprime.core.settings import NonNegative, Positive, Section
from dprime.observers.channelised import Channelised
from dprime.observers.channels import View

PIXELS_PER_DEGREE = 35  # where the pixel size is unknown: pixels of 0.25 mm, seen from 50 cm


class EyeFilter(Section):
    alpha: NonNegative = Field(default=1.3, le=10)
    """The eye filter is rho^alpha exp(-beta rho^gamma), rho in cycles a degree. By default it peaks at 4."""
    beta: NonNegative = 0.0406
    """See `alpha`."""
    gamma: Positive = Field(default=2, le=10)
    """See `alpha`."""

    def describe_eye(self) -> str:
        return (
            f"non-prewhitening observer with the eye filter f^{self.alpha:g} exp(−{self.beta:g} f^{self.gamma:g}), "
            "f in cycles a degree"
        )

    def npwe_templates(self, signals: Values, rho: Values) -> Values:
        """The signal passes twice through the eye filter, as the image passes once. `rho` is on the grid of an FFT."""
        eye = rho**self.alpha * np.exp(-self.beta * rho**self.gamma)
        return np.fft.ifft2(np.fft.fft2(signals) * eye**2).real


class Matched(Channelised):
    needs_signal: ClassVar[bool] = True
    is_matched: ClassVar[bool] = True

    def match(self, signals: Values, view: View) -> Values:
        """Its template for each of some signals."""
        return signals

    def filters(self, view: View) -> Values:
        assert view.signal is not None
        return self.match(view.signal[None], view)

    def basis(self, view: View) -> Values:
        return self.filters(view).reshape(1, -1)


class NPW(Matched):
    """`npw`: the non-prewhitening observer. It weighs each pixel by the signal's own shape, and ignores the noise.

    It is the best observer in white noise, and a poor one where the noise is correlated.

    Examples:
        >>> import dprime as dp
        >>> task = dp.Task(dp.PowerLaw(size=16), dp.Disc(diameter=5, contrast=20))
        >>> images = dp.simulate(task, dp.ImagingSystem(blur_sd=0, sigma_p=0, sigma_g=20), test_images=1000)
        >>> dp.evaluate({"images": images}, observers=[dp.NPW()]).detection[0]["auc"] > 0.7
        True
    """

    kind: Literal["npw"] = "npw"

    def describe_channels(self) -> str:
        return "the non-prewhitening observer"


class NPWE(Matched, EyeFilter):
    """`npwe`: the non-prewhitening observer with an eye filter, which mimics the eye's response to each frequency.

    Examples:
        >>> import dprime as dp
        >>> task = dp.Task(dp.PowerLaw(size=16), dp.Disc(diameter=5, contrast=20))
        >>> images = dp.simulate(task, dp.ImagingSystem(blur_sd=0, sigma_p=0, sigma_g=20), test_images=1000)
        >>> dp.evaluate({"images": images}, observers=[dp.NPWE()]).detection[0]["auc"] > 0.7
        True
    """

    kind: Literal["npwe"] = "npwe"
    mm_per_degree: Positive = Field(default=8.75, le=10_000)
    """How much of the object fills a degree of view, where the pixel size is known. 8.75 is life size from 50 cm."""
    pixels_per_degree: Annotated[Positive, Field(le=10_000)] | None = None
    """Instead, the display's pixels in a degree. If null and the pixel size is unknown, 35: 0.25 mm from 50 cm."""
    in_mm: bool = Field(default=False, exclude=True)  # the region's pixel size is known

    def describe_channels(self) -> str:
        if self.in_mm and not self.pixels_per_degree:
            return f"the {self.describe_eye()}, at {self.mm_per_degree:g} mm a degree"
        return f"the {self.describe_eye()}, at {self.pixels_per_degree or PIXELS_PER_DEGREE:g} pixels a degree"

    def on_pixels(self, pixel: float | None) -> Self:
        if not pixel or self.pixels_per_degree or self.record:
            return self
        return self.replace(pixels_per_degree=round(self.mm_per_degree / pixel, 2))

    def for_view(self, view: View) -> Self:
        return self.replace(in_mm=bool(view.spacing))

    def match(self, signals: Values, view: View) -> Values:
        if view.spacing and not self.pixels_per_degree:
            down, across = (np.fft.fftfreq(size, mm) for size, mm in zip(view.shape, view.spacing, strict=True))
            return self.npwe_templates(signals, np.hypot(down[:, None], across) * self.mm_per_degree)
        return self.npwe_templates(signals, np.hypot(*view.frequencies) * (self.pixels_per_degree or PIXELS_PER_DEGREE))
