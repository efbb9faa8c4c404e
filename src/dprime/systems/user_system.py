"""A user's imaging system, which works on NumPy arrays."""

from __future__ import annotations

from functools import cached_property
from inspect import isclass
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from dprime.core.component import UserCode
from dprime.core.settings import Whole
from dprime.core.system import Resolution, System
from dprime.errors import DprimeError

if TYPE_CHECKING:
    from torch import Generator, Tensor


class PythonSystem(UserCode, System):
    """An imaging system of your own. Its `source` is one of three things.

    - A function `(objects, random, **options)` that returns the lr images. `objects` is an array of shape (n, height,
      width), the images have that shape too, and `random` is a NumPy generator.
    - A class that is made from `options`, with `measure(objects, random)` and `reconstruct(measurement)`. The hr images
      are the objects, unless it also has `reference(objects, random)`.
    - One of DeepInverse's physics, or its class. The lr images are then `physics.A_dagger(physics(objects))`.

    Examples:
        >>> import dprime as dp
        >>> system = dp.PythonSystem(source=lambda objects, random: objects + random.normal(0, 2, objects.shape))
        >>> images = dp.simulate(dp.Task(dp.PowerLaw(size=16), dp.Disc(diameter=3)), system, test_images=10)
        >>> next(images.batches()).images.shape
        torch.Size([10, 16, 16])
    """

    radius: Annotated[Whole, Field(ge=0)] | None = None
    """Its receptive field: how many pixels away an object still affects an image. A search needs it."""

    def describe(self) -> str:
        return f"Low-resolution images came from {super().describe()}."

    @property
    def receptive_field(self) -> int | None:
        return self.radius

    @property
    def reference_noise_variance(self) -> float | None:
        return None if hasattr(self._system, "reference") else 0.0

    def measure(self, objects: Tensor, random: Generator) -> Tensor:
        if self._is_physics:
            from dprime.systems.given_physics import measure_with

            return measure_with(self._system, objects, random)
        return self._call(getattr(self._system, "measure", self._system), objects, random)

    def reconstruct(self, measurement: Tensor) -> Tensor:
        if self._is_physics:
            from dprime.systems.given_physics import reconstruct_with

            return reconstruct_with(self._system, measurement)
        return (
            self._call(self._system.reconstruct, measurement) if hasattr(self._system, "reconstruct") else measurement
        )

    def reference(self, objects: Tensor, random: Generator) -> Tensor:
        return self._call(self._system.reference, objects, random) if hasattr(self._system, "reference") else objects

    def image(self, objects: Tensor, resolution: Resolution, random: Generator) -> Tensor:
        if resolution == "measurement" and self._is_physics and objects.ndim == 3:  # which has its channels already
            return self.measure(objects, random)
        images = super().image(objects, resolution, random)
        if resolution != "measurement" and (images.shape != objects.shape or images.is_complex()):
            raise DprimeError(
                f"{self.source_name} must give real images of {tuple(objects.shape)}, as its objects are, not "
                f"{images.dtype} of {tuple(images.shape)}."
            )
        return images

    def physics(self, device: Any = "cpu") -> Any:
        return self._system if self._is_physics else super().physics(device)

    @property
    def _is_physics(self) -> bool:
        return hasattr(self._system, "A_dagger")

    def _call(self, function: Any, values: Tensor, random: Generator | None = None) -> Tensor:
        from dprime.core.user_calls import call_on_arrays

        return call_on_arrays(self, function, values, generator=random)

    @cached_property
    def _system(self) -> Any:
        if isclass(self.loaded) and not (hasattr(self.loaded, "measure") or hasattr(self.loaded, "A_dagger")):
            raise DprimeError(f"The system {self.source_name} needs a method measure(objects, random).")
        return self.loaded(**self.options) if isclass(self.loaded) else self.loaded
