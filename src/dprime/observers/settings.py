"""Settings of the observers of a detection task, and of their training."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from dprime.core.settings import Count, Images, Name, NonNegative, OwnCode, Positive, Section, Whole, listed
from dprime.training.settings import Blocks, Filters, Training

GABOR_FREQUENCIES = (3 / 256, 3 / 128, 3 / 64, 3 / 32, 3 / 16, 3 / 8)


class LinearTraining(Section):
    images: Images
    """Images for the covariance, both classes together. The linear observers share them."""
    mean_difference: Literal["twins", "independent"]
    """From twins, which share their background and noise, or from the two classes' means over `images`."""
    twins: Count
    """Pairs of twins."""
    validation_images: Images
    """The first so many validation cases choose lambda."""


class Hotelling(Section):
    kind: Literal["hotelling"]


class RegularisedHotelling(Section):
    kind: Literal["regularised_hotelling"]
    smallest_lambda: Positive = Field(ge=1e-15, le=1)
    """Singular values under lambda times the largest are dropped. The sweep starts here."""
    largest_lambda: Positive = Field(le=1)
    """Where it ends."""
    lambdas_per_decade: Whole = Field(ge=1, le=20)
    """How fine it is."""

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.smallest_lambda > self.largest_lambda:
            raise ValueError(f"smallest_lambda must be at most largest_lambda, {self.largest_lambda:g}")
        return self


class Channelised(Section):
    internal_noise: NonNegative = 0
    """Noise added to each channel's output, as a share of that output's variance."""


class GaborCHO(Channelised):
    kind: Literal["gabor_cho"]
    frequencies: list[Annotated[Positive, Field(le=0.5)]] = Field(list(GABOR_FREQUENCIES), min_length=1, max_length=32)
    """Centres of the one-octave bands, in cycles a pixel."""
    orientations: Whole = Field(5, ge=1, le=32)
    """Evenly spaced orientations, each with two phases."""


class LaguerreGaussCHO(Channelised):
    kind: Literal["laguerre_gauss_cho"]
    channels: Whole = Field(5, ge=1, le=50)
    """Orders of the Laguerre polynomial, from 0."""
    width: Annotated[Positive, Field(ge=0.5)] | None = None
    """a in exp(-pi r^2 / a^2), in pixels. If null, fitted to the signal, or a quarter of the region without one."""


class DifferenceOfGaussiansCHO(Channelised):
    kind: Literal["dog_cho"]
    channels: Whole = Field(10, ge=1, le=50)
    """The defaults are Abbey and Barrett's dense channels."""
    sigma: Positive = Field(0.005, le=0.5)
    """Channel j has the SD sigma ratio^j, in cycles a pixel."""
    ratio: Positive = Field(1.4, gt=1, le=10)
    """See `sigma`."""
    bandwidth: Positive = Field(1.67, gt=1)
    """Q: the wider Gaussian's SD over the narrower's."""


class NPW(Channelised):
    kind: Literal["npw"]


class NPWE(Channelised):
    kind: Literal["npwe"]
    alpha: NonNegative = Field(1.3, le=10)
    """The eye filter is rho^alpha exp(-beta rho^gamma), rho in cycles a degree. By default it peaks at 4."""
    beta: NonNegative = 0.0406
    """See `alpha`."""
    gamma: Positive = Field(2, le=10)
    """See `alpha`."""
    mm_per_degree: Positive = Field(8.75, le=10_000)
    """How much of the object fills a degree of view, where the pixel size is known. 8.75 is life size from 50 cm."""
    pixels_per_degree: Annotated[Positive, Field(le=10_000)] | None = None
    """Instead, the display's pixels in a degree. If null and the pixel size is unknown, 35: 0.25 mm from 50 cm."""


class OwnObserver(OwnCode, Channelised):
    """A function from images to scores, or to channel outputs."""


class ObserverTraining(Training):
    redraw_noise: bool
    """Draw new noise in each epoch, before any restorer."""
    flips: bool
    """Show each image in its four flips."""


class ResNet(Section):
    kind: Literal["resnet"]
    blocks: Annotated[list[Blocks], BeforeValidator(listed)] = Field(min_length=1)
    """Residual blocks. Of several depths, the best on validation data is kept."""
    filters: Filters
    """Filters in each convolution."""
    stride: Whole = Field(ge=1, le=4)
    """Stride of the first convolution."""
    head: Literal["dense", "pooled"]
    """`dense` for a signal in a known place, `pooled` for one anywhere."""
    start: Name | None
    """The linear observer whose statistic the network adds to, or null."""
    training: ObserverTraining


Reader = GaborCHO | LaguerreGaussCHO | DifferenceOfGaussiansCHO | NPW | NPWE | OwnObserver  # of users' images too
Observer = Annotated[Hotelling | RegularisedHotelling | Reader | ResNet, Field(discriminator="kind")]
