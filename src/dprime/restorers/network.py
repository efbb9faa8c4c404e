"""What the pipeline asks of any restorer."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any, Self

import torch
from torch import Tensor, nn

from dprime.core.chunks import Split
from dprime.core.devices import in_batches
from dprime.core.geometry import central, trim
from dprime.core.system import Resolution, System
from dprime.errors import DprimeError
from dprime.training.batches import Batch

MEASUREMENTS = 32  # in a batch: enough to share the cost of a scanner's geometry


class RestorerNetwork(nn.Module):
    """Restores images (n, height, width) on their grid. Each side of its output loses `receptive_field` pixels."""

    receptive_field = 0
    takes: Resolution = "lr"
    mixed_precision = False
    takes_planes = True  # as against other networks, whose input has an axis of channels
    is_thread_safe = True
    is_users = False  # so it may be dear to run
    has_twins = True  # one that runs elsewhere may have been sent none
    notes: Sequence[str] = ()  # what a user should know of how it was run
    input_noise: float | None = None  # the SD of the noise in its input, if that is known before it is calibrated

    def for_system(self, system: System) -> Self:
        """Ready for that system's images. Only one that takes the measurement must know where it comes from."""
        return self

    def calibrate(self, pairs: Iterator[Batch]) -> None:
        """Take what is needed from training pairs, before any training."""

    def review(self, pairs: Batch) -> dict[str, Any]:
        """Look at the finished restorer's output. Gives what its record should say."""
        return {}

    def weights(self) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        """Its state in two parts: the network's weights, and whatever dprime has added around them."""
        return self.state_dict(), {}

    def load_weights(self, weights: dict[str, Tensor], wiring: dict[str, Tensor]) -> None:
        self.load_state_dict(weights)

    def stored(self, split: Split, chunk: int, *, twins: bool) -> Tensor | None:
        """A chunk's whole images, if they were restored elsewhere. It is then given those, and keeps them so."""
        return None

    def span(self, size: int, whole: int) -> int:
        """How many central pixels a side it needs of an image of `whole`, to restore the central `size`."""
        return size + 2 * self.receptive_field

    def restore_centre(self, images: Tensor, size: int) -> Tensor:
        """The central `size` pixels of whole square images, for which it is run on no more pixels than it needs."""
        return central(in_batches(self, central(images, self.span(size, images.shape[-1]))), size)


class Unchanged(RestorerNetwork):
    """The lr images, cut as a restorer of this `receptive_field` would cut them."""

    def __init__(self, receptive_field: int = 0) -> None:
        super().__init__()
        self.receptive_field = receptive_field

    def forward(self, images: Tensor) -> Tensor:
        return trim(images, self.receptive_field)


class Reconstructor(RestorerNetwork):
    """It makes whole images from the measurement, (n, channels, ...), and is given the system's operators for that."""

    takes = "measurement"
    system: System | None = None

    def for_system(self, system: System) -> Self:
        bound = copy(self)  # which shares its weights
        bound.system = system
        return bound

    def physics(self, measurement: Tensor) -> Any:
        if self.system is None:
            raise DprimeError("This restorer takes the measurement, which only simulated images come with.")
        return self.system.physics(measurement.device)

    def restore_centre(self, images: Tensor, size: int) -> Tensor:
        return central(torch.cat([self(part) for part in images.split(MEASUREMENTS)]), size)
