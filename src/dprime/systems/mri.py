"""Magnetic resonance imaging in two dimensions, with several coils and Cartesian sampling."""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PlainValidator, model_validator

from dprime.core.arrays import as_array
from dprime.core.settings import NonNegative, Positive, Whole
from dprime.core.system import Resolution, System, with_channels
from dprime.core.task import Objects, Task
from dprime.core.user_files import content_hashes
from dprime.errors import DprimeError
from dprime.systems.masks import PATTERNS, checked_mask, lines, read_mask

if TYPE_CHECKING:
    from torch import Generator, Tensor

    from dprime.systems.encoding import Encoding

USUAL_ACCELERATION = 4
DRAWS_AT_A_TIME = 8


def _as_mask(given: Any) -> str | tuple[Any, ...]:
    """A pattern's name, a file's name, or nested tuples of 0 and 1."""
    if isinstance(given, str) or hasattr(given, "__fspath__"):
        if given not in PATTERNS:
            read_mask(str(given))
        return str(given)
    values = checked_mask(as_array(given), "The mask").astype(int).tolist()
    return tuple(tuple(row) if isinstance(row, list) else row for row in values)


class MRI(System):
    """Multi-coil Cartesian MRI. Some rows of each coil's k-space are sampled, with complex noise.

    Each coil sees the object times its sensitivity. `measure` returns complex k-space with shape (n, coils, rows,
    columns), centred, and zero where it was not sampled. Fourier transforms are orthonormal, and the sensitivities'
    root sum of squares is 1. Images are magnitudes, so objects should not be negative. The hr images are the objects
    themselves.

    Examples:
        >>> import dprime as dp
        >>> float(dp.MRI(acceleration=4).sampled((96, 96)).mean())
        0.25
    """

    kind: Literal["mri"] = "mri"
    acceleration: Annotated[Positive, Field(ge=1, le=64)] | None = None
    """Pixels over samples, the centre included, to the nearest whole row. If null, 4, or that of your own mask."""
    mask: Annotated[str | tuple[Any, ...], PlainValidator(_as_mask)] = "equispaced"
    """`equispaced`, `random`, or your own 0s and 1s for each row or each sample: a list, an array or a file."""
    centre: NonNegative = Field(default=0.08, le=1)
    """The share of the rows, about zero frequency, that those two patterns always sample."""
    mask_seed: Whole = Field(default=0, ge=0)
    """Of the random pattern, which is the same for every case."""
    coils: Whole = Field(default=8, ge=1, le=64)
    """Evenly spaced on a ring about the object."""
    noise_sd: NonNegative = 1
    """Of each sample's real and imaginary part. It is also that of a fully sampled image."""
    reconstruction: Literal["zero_filled", "sense"] = "zero_filled"
    """Of the lr images: the root sum of squares over the coils, or SENSE."""
    regularisation: Positive = Field(default=0.001, ge=1e-6, le=100)
    """Its own SENSE minimises the squared error in k-space, plus this times the image's squared norm."""
    size: Whole | None = None  # of the objects, which a task sets

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.acceleration and self.mask not in PATTERNS:
            raise ValueError("your own mask sets the acceleration, so give only one of the two")
        return self

    def describe(self) -> str:
        if self.mask in PATTERNS:
            sampling = (
                f"The central {100 * self.centre:g}% of the rows of k-space were sampled, and {self.mask} others, up "
                f"to the whole number nearest to an acceleration of {self.acceleration or USUAL_ACCELERATION:g}"
            )
        else:
            sampling = "The authors' own mask sampled k-space"
            if self.size:
                sampling += f", with an acceleration of {self.table_cells()['true_acceleration']:.3g}"
        images = "zero-filled root sums of squares"
        if self.reconstruction == "sense":
            images = f"from SENSE, with the true sensitivities and a Tikhonov weight of {self.regularisation:g}"
        return (
            f"Objects were imaged by Cartesian MRI with {self.coils:g} simulated coils, and Gaussian noise of SD "
            f"{self.noise_sd:g} in each sample's real and imaginary part. {sampling} (pixels over samples). Images "
            f"were {images}."
        )

    def file_hashes(self) -> list[str]:
        return content_hashes(Path(self.mask)) if isinstance(self.mask, str) and self.mask not in PATTERNS else []

    @property
    def baseline(self) -> str:
        return self.reconstruction

    def for_task(self, task: Task) -> Self:
        if task.anywhere:
            raise DprimeError("MRI needs a signal in a known place: a search cannot be simulated with it.")
        self.sampled((task.background.size,) * 2)
        return self.model_copy(update={"size": task.background.size})

    def table_cells(self) -> dict[str, float]:
        return {"true_acceleration": float(1 / self.sampled((self.size, self.size)).mean())} if self.size else {}

    def sampled(self, shape: tuple[int, int]) -> NDArray[np.bool_]:
        """Which samples of a k-space of this shape are taken."""
        if self.mask in PATTERNS:
            acceleration = self.acceleration or USUAL_ACCELERATION
            mask = lines(shape[0], acceleration, self.centre, self.mask_seed if self.mask == "random" else None)
        else:
            mask = read_mask(self.mask) if isinstance(self.mask, str) else np.array(self.mask, bool)
        mask = mask[:, None] if mask.ndim == 1 else mask
        if any(ours not in (1, theirs) for ours, theirs in zip(mask.shape, shape, strict=True)):
            raise DprimeError(f"The MRI's mask is of {mask.shape}, but the objects are of {shape}.")
        return np.broadcast_to(mask, shape)

    def measure(self, objects: Tensor, random: Generator) -> Tensor:
        return self.encoding(objects).measure(objects, self.noise_sd, random)

    def image_cases(self, objects: Objects, resolution: Resolution, random: Generator, count: int) -> Tensor:
        """The k-space of a whole chunk would take hundreds of MB, so cases are reconstructed a few at a time."""
        import torch

        step = DRAWS_AT_A_TIME * self.encoding(objects.images).objects_per_draw
        parts = objects.images.split(step, -3)[: math.ceil(count / step)]
        axis = objects.labels.ndim - 1  # of the cases
        images = torch.cat([self.image(part, resolution, random) for part in parts], axis)
        return images.narrow(axis, 0, min(count, images.shape[axis]))

    @property
    def has_known_noise(self) -> bool:
        return self.noise_sd > 0

    def expected(self, objects: Objects) -> Tensor:
        return with_channels(self.encoding(objects.images).forward(objects.images))

    def noise_variance(self, expected: Tensor) -> Tensor:
        return expected.new_full(expected.shape, self.noise_sd**2)

    def reconstruct(self, measurement: Tensor) -> Tensor:
        if measurement.ndim != 4 or measurement.shape[1] != self.coils or not measurement.is_complex():
            raise DprimeError(
                f"k-space must be complex, of (n, {self.coils} coils, rows, columns), not {measurement.dtype} of "
                f"{tuple(measurement.shape)}."
            )
        encoding = self.encoding(measurement)
        if self.reconstruction == "sense":
            return encoding.sense(measurement, self.regularisation).abs()
        return encoding.root_sum_of_squares(measurement)

    def encoding(self, like: Tensor) -> Encoding:
        """Its operators, with the `mask` and the `coil_maps`, for images or k-space of this size and on this device."""
        from dprime.systems.encoding import encoding_of

        shape = like.shape[-2], like.shape[-1]
        return encoding_of(self.sampled(shape).tobytes(), shape, self.coils, like.device)

    def physics(self, device: Any = "cpu") -> Any:
        from dprime.systems.encoding import MRIPhysics

        return MRIPhysics(self, device)
