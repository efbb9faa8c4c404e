"""What the settings of all networks share."""

from typing import Annotated

from pydantic import AfterValidator, Field

from dprime.core.chunks import CHUNK, chunks
from dprime.core.component import Component
from dprime.core.settings import Count, Images, Positive, Section, Whole


def _odd(value: int) -> int:
    if value % 2 == 0:
        raise ValueError(f"must be odd, such as {value + 1}")
    return value


Kernel = Annotated[Whole, Field(ge=1, le=31), AfterValidator(_odd)]
Filters = Annotated[Whole, Field(ge=1, le=1024)]
Blocks = Annotated[Whole, Field(ge=1, le=100)]


class Network(Component):
    """A component that is one of our networks."""

    mixed_precision: bool | None = None
    """As the top-level setting, for this network alone. If null, a run takes that, and Python uses float32."""


class TrainingData(Section):
    """How a network is fed and validated, whatever its stages."""

    images: Images = 4000
    """Size of the training set, both classes together."""
    validation_images: Images = 100
    """The first so many validation cases choose the weights."""
    batch: Whole = Field(default=16, ge=2, le=CHUNK)
    """Images, or patches, in a step."""
    cosine_decay: bool = True
    """Warm the rate up, then lower it to zero at the last step. Otherwise it is constant."""
    validate_every: Count = 200
    """Steps between two validations."""
    patience: Count = 5
    """Stop after this many validations without a new best."""
    part: Whole = 0  # which of a network's trainings this is. Each has its own training images and starting weights

    @property
    def last_image(self) -> int:
        """How far into the training split its images reach."""
        return self.images + self.part * CHUNK * len(chunks(self.images))

    def moved(self, layout: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """The chunks of its part, from those of the first."""
        return [(chunk + self.part * len(layout), count) for chunk, count in layout]

    def purpose(self, what: str, repeat: int) -> str:
        """The name of its random streams."""
        return f"{what}/{repeat}/{self.part}" if self.part else f"{what}/{repeat}"

    def describe(self) -> str:
        return f"trained on {self.images:,} images"


class TrainingSettings(TrainingData):
    steps: Count = 2000
    """Most steps of Adam."""
    learning_rate: Positive = 0.001
    """Adam's learning rate, at its highest."""

    def describe(self) -> str:
        patch = getattr(self, "patch", None)
        batch = f"{self.batch} patches of {patch} × {patch} pixels" if patch else f"{self.batch} images"
        decay = " with cosine decay" if self.cosine_decay else ""
        return (
            f"{super().describe()} for up to {self.steps:,} steps of Adam, at a learning rate of "
            f"{self.learning_rate:g}{decay} and in batches of {batch}"
        )
