"""How restorers are trained."""

from typing import Annotated

from pydantic import Field

from dprime.core.settings import Count, Images, Name, NonNegative, Positive, Section, Whole
from dprime.training.settings import Filters, TrainingSettings


class RestorerTraining(TrainingSettings):
    patch: Annotated[Whole, Field(ge=8)] | None = 48
    """Train on random patches of this many output pixels a side, or on whole images if null."""


class AdversarialStage(Section):
    steps: Count = 500
    """Most steps of the second stage, which follows training on MSE alone."""
    learning_rate: Positive = 0.0001
    """Of both networks in that stage."""
    weight: NonNegative = 1
    """The generator's loss is MSE + weight * adversarial loss, with the MSE in raw grey levels."""
    filters: Filters = 16
    """Filters in the discriminator's first layer."""


class GANTraining(RestorerTraining):
    adversarial: AdversarialStage = AdversarialStage()

    def describe(self) -> str:
        stage = self.adversarial
        return (
            f"{super().describe()}, and then for up to {stage.steps:,} steps on the MSE plus {stage.weight:g} times an "
            f"adversarial loss, at a learning rate of {stage.learning_rate:g}"
        )


class DetectionStage(Section):
    weight: NonNegative
    """The loss is MSE - weight * d'^2."""
    observer: Name
    """Whose d': a channelised observer under `observers`."""
    images: Images
    """Backgrounds that it is trained on, 250 in a step."""
    validation_images: Images
    """The first so many validation backgrounds choose the weights."""
    steps: Count
    """Most steps of this stage, which follows training on MSE alone."""
    learning_rate: Positive
    """Adam's learning rate, at its highest."""
    validate_every: Count
    """Steps between two validations."""
    patience: Count
    """Stop after this many validations without a new best."""
