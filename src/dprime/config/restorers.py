"""Settings of restorers, and of their training."""

from typing import Annotated, Literal

from pydantic import Field

from dprime.config.base import Count, NonNegative, Positive, Section, Whole
from dprime.config.networks import Blocks, Filters, Kernel, Training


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


Restorer = Annotated[SRCNN | SRGAN, Field(discriminator="kind")]
