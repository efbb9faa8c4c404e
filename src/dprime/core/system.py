"""What turns an object into an image."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, Any, Literal, Self

from dprime.core.component import Component

if TYPE_CHECKING:
    from torch import Generator, Tensor

    from dprime.core.task import Objects, Task

# The reference image; the degraded one; its measured pixels, each repeated to fill the objects' grid; and the
# measurement behind it as a model is given it, which is real and has an axis of channels after that of the cases.
Resolution = Literal["hr", "lr", "native", "measurement"]


class System(Component):
    """The base class of all imaging systems. A system measures an object, with noise, and reconstructs an image.

    The image has the object's shape. For a system of your own, `PythonSystem` is the easiest way. The `describe` of a
    system gives whole sentences.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> system = dp.ImagingSystem(blur_sd=1, downsampling=2, sigma_p=0, sigma_g=1)
        >>> measurement = system.measure(torch.zeros(3, 16, 16), torch.Generator())
        >>> measurement.shape, system.reconstruct(measurement).shape
        (torch.Size([3, 8, 8]), torch.Size([3, 16, 16]))
    """

    @property
    def baseline(self) -> str:
        """Another name by which a study may ask for the lr images, such as `fbp`."""
        return "lr"

    @property
    def pixel_mm(self) -> float | None:
        """The size of a pixel of the objects' grid, if the system has one."""
        return None

    def for_task(self, task: Task) -> Self:
        """With whatever it must know of the objects that it images."""
        return self

    def table_cells(self) -> dict[str, float]:
        """What follows from its settings, and must stand beside each result on its images."""
        return {}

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

    @property
    def has_known_noise(self) -> bool:
        """Whether its measurement is `expected` plus independent noise, of a `noise_variance` above zero."""
        return False

    @property
    def white_noise_sd(self) -> float | None:
        """That of every measured value, if all have one, and the system acts on rows and on columns apart and alike."""
        return None

    def expected(self, objects: Objects) -> Tensor:
        """The `measurement` without its noise. It is linear in the objects but for a constant, and has a gradient."""
        raise NotImplementedError

    def noise_variance(self, expected: Tensor) -> Tensor:
        """Of each value of such a measurement."""
        raise NotImplementedError

    @abstractmethod
    def measure(self, objects: Tensor, random: Generator) -> Tensor:
        """The noisy measurements of objects of shape (n, height, width)."""

    def reconstruct(self, measurement: Tensor) -> Tensor:
        """Images on the objects' grid."""
        return measurement

    def reference(self, objects: Tensor, random: Generator) -> Tensor:
        """The `hr` images, at which a restorer aims. By default they are the objects themselves."""
        return objects

    def physics(self, device: Any = "cpu") -> Any:
        """What a model that takes the measurement is given beside it. It has DeepInverse's interface."""
        from dprime.core.physics import Physics

        return Physics(self)

    def image_cases(self, objects: Objects, resolution: Resolution, random: Generator, count: int) -> Tensor:
        """The first `count` cases of what `image` gives.

        A system may do better here, by knowing each object's background and signal apart, or by leaving cases out.
        """
        images = self.image(objects.images, resolution, random)
        return images[:, :count] if objects.labels.ndim == 2 else images[:count]

    def image(self, objects: Tensor, resolution: Resolution, random: Generator) -> Tensor:
        """Objects of shape (2, n, height, width) are twins, which are given the same random draws."""
        import torch

        if objects.ndim == 4:
            state = random.get_state()
            return torch.stack([self.image(each, resolution, random.set_state(state)) for each in objects])
        if resolution == "hr":
            return self.reference(objects, random)
        measurement = self.measure(objects, random)
        return with_channels(measurement) if resolution == "measurement" else self.reconstruct(measurement)


def with_channels(values: Tensor) -> Tensor:
    """With a second axis that holds the values, or their real and imaginary parts."""
    import torch

    return torch.stack([values.real, values.imag], 1) if values.is_complex() else values[:, None]


def without_channels(values: Tensor) -> Tensor:
    """The reverse of `with_channels`."""
    import torch

    return torch.complex(values[:, 0], values[:, 1]) if values.shape[1] == 2 else values[:, 0]
