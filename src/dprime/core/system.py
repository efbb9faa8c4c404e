"""What turns an object into an image."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, Literal

from dprime.core.component import Component

if TYPE_CHECKING:
    from torch import Generator, Tensor

# The reference image; the degraded one; and its measured pixels, each repeated to fill the objects' grid.
Resolution = Literal["hr", "lr", "native"]


class System(Component):
    """An object is measured, with noise, and an image on the object's grid is reconstructed from the measurement.

    Its `describe` gives whole sentences.
    """

    @property
    def receptive_field(self) -> int | None:
        """How many pixels away an object still affects an image's pixel. None if it does so from anywhere.

        Only a system that states this is ever run on a patch of an object, as in the training of a search.
        """
        return None

    @property
    def grid(self) -> int:
        """The object's pixels to one measured pixel, along each axis. A window must keep to that grid."""
        return 1

    @property
    def is_affine(self) -> bool:
        """Whether, for one draw of the noise, an image is a fixed part plus a linear function of the object."""
        return False

    @property
    def reference_noise_variance(self) -> float | None:
        """Of the white Gaussian noise in the reference images. None if their noise is of another kind."""
        return 0.0

    @abstractmethod
    def measure(self, objects: Tensor, random: Generator) -> Tensor:
        """The noisy measurements of objects of shape (n, height, width)."""

    def reconstruct(self, measurement: Tensor) -> Tensor:
        """Images on the objects' grid."""
        return measurement

    def reference(self, objects: Tensor, random: Generator) -> Tensor:
        """The `hr` images, at which a restorer aims. By default they are the objects themselves."""
        return objects

    def image(self, objects: Tensor, resolution: Resolution, random: Generator) -> Tensor:
        """Objects of shape (2, n, height, width) are twins, which are given the same random draws."""
        import torch

        if objects.ndim == 4:
            state = random.get_state()
            return torch.stack([self.image(each, resolution, random.set_state(state)) for each in objects])
        if resolution == "hr":
            return self.reference(objects, random)
        return self.reconstruct(self.measure(objects, random))
