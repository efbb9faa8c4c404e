"""Settings of the observers of a detection task, and of their training."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from dprime.config.base import Count, Images, Name, Positive, Section, Whole, listed
from dprime.config.networks import Blocks, Filters, Training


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


class GaborCHO(Section):
    kind: Literal["gabor_cho"]
    frequencies: list[Annotated[Positive, Field(le=0.5)]] = Field(min_length=1, max_length=32)
    """Centres of the one-octave bands, in cycles a pixel."""
    orientations: Whole = Field(ge=1, le=32)
    """Evenly spaced orientations, each with two phases."""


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


Observer = Annotated[Hotelling | RegularisedHotelling | GaborCHO | ResNet, Field(discriminator="kind")]
