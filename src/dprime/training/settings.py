"""What the settings of all networks share."""

from typing import Annotated

from pydantic import AfterValidator, Field

from dprime.core.chunks import CHUNK
from dprime.core.settings import Count, Images, Positive, Section, Whole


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
