"""Settings of restorers and observers, and of their training."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from dprime.chunks import CHUNK
from dprime.config.base import Count, Images, Name, NonNegative, Positive, Section, Whole, listed


def _odd(value: int) -> int:
    if value % 2 == 0:
        raise ValueError(f"must be odd, such as {value + 1}")
    return value


Kernel = Annotated[Whole, Field(ge=1, le=31), AfterValidator(_odd)]
Filters = Annotated[Whole, Field(ge=1, le=1024)]
Blocks = Annotated[Whole, Field(ge=1, le=100)]


class Training(Section):
    images: Images
    """Size of the training set, both classes together."""
    validation_images: Images
    """The first so many validation cases choose the weights."""
    batch: Whole = Field(ge=2, le=CHUNK)
    """Images, or patches, in a step."""
    steps: Count
    """Most steps of Adam."""
    learning_rate: Positive
    """Adam's learning rate, at its highest."""
    cosine_decay: bool
    """Warm the rate up, then lower it to zero at the last step. Otherwise it is constant."""
    validate_every: Count
    """Steps between two validations."""
    patience: Count
    """Stop after this many validations without a new best."""


class RestorerTraining(Training):
    patch: Annotated[Whole, Field(ge=8)] | None
    """Train on random patches of this many output pixels a side, or on whole images if null."""


class AdversarialStage(Section):
    steps: Count
    """Most steps of the second stage, which follows training on MSE alone."""
    learning_rate: Positive
    """Of both networks in that stage."""
    weight: NonNegative
    """The generator's loss is MSE + weight * adversarial loss."""
    filters: Filters
    """Filters in the discriminator's first layer."""


class GANTraining(RestorerTraining):
    adversarial: AdversarialStage


class SRCNN(Section):
    kind: Literal["srcnn"]
    layers: Whole = Field(ge=2, le=50)
    """Number of convolutions."""
    filters: Filters
    """Filters in each layer but the last."""
    first_kernel: Kernel
    """Size of the first convolution, in pixels."""
    kernel: Kernel
    """Size of the others."""
    training: RestorerTraining


class SRGAN(Section):
    kind: Literal["srgan"]
    blocks: Blocks
    """Residual blocks in the generator."""
    filters: Filters
    """Filters in each."""
    training: GANTraining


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


Restorer = Annotated[SRCNN | SRGAN, Field(discriminator="kind")]
Observer = Annotated[Hotelling | RegularisedHotelling | GaborCHO | ResNet, Field(discriminator="kind")]
