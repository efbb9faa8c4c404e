"""What the pipeline asks of any restorer."""

from collections.abc import Iterator
from typing import Any

from torch import Tensor, nn

from dprime.core.chunks import Split
from dprime.core.geometry import trim
from dprime.training.batches import Batch


class Restorer(nn.Module):
    """Maps images (n, height, width) to restored ones on the same grid, `reach` pixels smaller on each side."""

    reach = 0
    takes = "lr"  # or "native": the measured pixels, each repeated over the hr grid instead of interpolated
    mixed_precision = False
    takes_planes = True  # as against other networks, whose input has an axis of channels
    is_thread_safe = True
    input_noise = 0.0  # the SD of the noise in its input, which it is told before it is calibrated

    def calibrate(self, pairs: Iterator[Batch]) -> None:
        """Take what is needed from training pairs, before any training."""

    def review(self, pairs: Batch) -> dict[str, Any]:
        """Look at the finished restorer's output. Gives what its record should say."""
        return {}

    def weights(self) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        """Its state in two parts: the network's own weights, and whatever dprime has added around them."""
        return self.state_dict(), {}

    def stored(self, split: Split, chunk: int, *, twins: bool) -> Tensor | None:
        """A chunk's whole images, if they were restored elsewhere."""
        return None

    def span(self, size: int, whole: int) -> int:
        """How many central pixels a side it needs of an image of `whole`, to restore the central `size`."""
        return size + 2 * self.reach


class Unchanged(Restorer):
    """The lr images, cut as a restorer of this `reach` would cut them."""

    def __init__(self, reach: int = 0) -> None:
        super().__init__()
        self.reach = reach

    def forward(self, images: Tensor) -> Tensor:
        return trim(images, self.reach)
