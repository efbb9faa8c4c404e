"""Gaussian noise with a power-law spectrum."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import Field, model_validator

from dprime.core.chunks import CHUNK, Split, chunks
from dprime.core.settings import NonNegative, Positive, Real
from dprime.core.task import Background
from dprime.objects.field_background import FieldBackground, Side
from dprime.statistics.frequencies import radial_frequency

if TYPE_CHECKING:
    import torch
    from torch import Tensor

    from dprime.objects.fields import Fields


class PowerLaw(FieldBackground):
    """Periodic Gaussian noise whose power spectrum is 1 / f^exponent, as that of breast tissue roughly is.

    `sd` is that of a field of `reference_size`. Other sizes keep its spectrum's level, so a lesion is as hard to see in
    each. A small field lacks the lowest frequencies, and so has a smaller SD.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> dp.PowerLaw(size=32, exponent=2).draw("test", 0, 2, torch.Generator()).shape
        torch.Size([2, 32, 32])
    """

    kind: Literal["power_law"] = "power_law"
    is_periodic: ClassVar[bool] = True
    is_stored: ClassVar[bool] = False
    height: Side = 128
    """Rows of a field that is searched. If `size` alone is given, it is that."""
    width: Side = 128
    """Its columns."""
    exponent: NonNegative = Field(default=2.8, le=6)
    """The power spectrum is 1 / f^exponent."""
    mean: Real = 128
    """Mean of a pixel."""
    sd: Positive = 30
    """SD of a pixel, in a field of `reference_size`. Other sizes keep that spectrum's level."""
    reference_size: tuple[Side, Side] = (820, 1024)
    """Rows and columns."""

    @model_validator(mode="before")
    @classmethod
    def _one_side_sets_the_others(cls, settings: dict[str, Any]) -> dict[str, Any]:
        given = [settings[key] for key in ("size", "height", "width") if key in settings]
        return dict.fromkeys(("size", "height", "width"), given[0]) | settings if given else settings

    def describe(self) -> str:
        return f"Gaussian noise with a 1/f^{self.exponent:g} power spectrum"

    def describe_details(self) -> list[str]:
        rows, columns = self.reference_size
        return [
            f"The backgrounds were periodic, with a mean of {self.mean:g}. Their spectrum had the level that gives an "
            f"SD of {self.sd:g} in a field of {rows} × {columns} pixels."
        ]

    @property
    def distribution(self) -> Literal["gaussian"]:
        return "gaussian"

    @property
    def sides(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def chunk(self) -> int:
        return min(CHUNK, max(2, 2**23 // (self.height * self.width) * 2))

    def spectrum(self, shape: tuple[int, int]) -> Tensor:
        """The noise power spectrum of a field of this shape. Its mean is the variance of a pixel."""
        return self._power(shape) * self.sd**2 / self._power(self.reference_size).mean()

    def draw(self, split: Split, chunk: int, count: int, generator: torch.Generator) -> Tensor:
        return self._noise(CHUNK, (self.size, self.size), generator)[:count]

    case_ids = Background.case_ids  # unlike squares of other fields, its images are drawn one by one

    def fields(self, split: Split, chunk: int, *, seed: int, device: torch.device, repeat: int = 0) -> Fields:
        from dprime.core.streams import stream
        from dprime.objects.fields import Fields

        generator = stream(seed, f"power law/{repeat}", split, chunk, device=device)
        return Fields.whole(
            self._noise(self.chunk, self.sides, generator), range(chunk * self.chunk, (chunk + 1) * self.chunk)
        )

    def _noise(self, count: int, shape: tuple[int, int], generator: torch.Generator) -> Tensor:
        import torch

        from dprime.core.devices import in_batches

        if (key := (shape, generator.device)) not in self._gains:
            self._gains[key] = self.spectrum(shape)[:, : shape[1] // 2 + 1].sqrt().float().to(generator.device)

        def coloured(part: Tensor) -> Tensor:
            return torch.fft.irfft2(torch.fft.rfft2(part).mul_(self._gains[key]), shape).add_(self.mean)

        return in_batches(coloured, torch.randn(count, *shape, generator=generator, device=generator.device))

    def _power(self, shape: tuple[int, int]) -> Tensor:
        import torch

        frequency = torch.from_numpy(radial_frequency(shape))
        frequency[0, 0] = frequency[0, 1]
        return frequency**-self.exponent

    @cached_property
    def _gains(self) -> dict[tuple[tuple[int, int], torch.device], Tensor]:
        return {}


def power_law_noise(
    count: int, *, seed: int, device: torch.device | str = "cpu", split: Split = "train", **model: Any
) -> Tensor:
    """Draw fields of Gaussian noise with a power-law spectrum. By default they are of 820 × 1024 pixels.

    Args:
        count: How many.
        seed: Every random draw follows from it.
        device: Where they are drawn. A GPU draws other images than a CPU.
        split: `train`, `validation` or `test`. No two splits share an image.
        **model: Any parameters of `PowerLaw`.

    Returns:
        A float32 tensor of shape (count, height, width).

    Examples:
        >>> import dprime as dp
        >>> dp.power_law_noise(3, seed=0, height=64, width=80).shape
        torch.Size([3, 64, 80])
    """
    import torch

    noise = PowerLaw(**model if "size" in model else {"height": 820, "width": 1024} | model)
    images = torch.empty(count, *noise.sides, device=device)
    for chunk, size in chunks(count, noise.chunk):
        images[chunk * noise.chunk :][:size] = noise.fields(split, chunk, seed=seed, device=images.device).images[:size]
    return images
