"""Gaussian noise with a power-law spectrum, and the lesions that are sought in it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from dprime.core.chunks import CHUNK, Split, chunks
from dprime.core.devices import in_batches
from dprime.core.streams import stream
from dprime.io.records import Settings
from dprime.objects.fields import Fields
from dprime.objects.regions import Regions


def radial_frequency(height: int, width: int) -> Tensor:
    """In cycles a pixel, on the grid of a two-dimensional FFT."""
    rows, columns = (torch.fft.fftfreq(size, dtype=torch.float64) for size in (height, width))
    return torch.hypot(rows[:, None], columns)


@dataclass(kw_only=True)
class PowerLaw:
    """Periodic fields of power spectrum 1 / f^exponent.

    `sd` is that of a field of `reference_size`. Other sizes keep its spectrum's level, so a lesion is as
    hard to see in each: a small field lacks the lowest frequencies, and so has a smaller SD.
    """

    height: int = 820
    width: int = 1024
    exponent: float = 2.8
    mean: float = 128.0
    sd: float = 30.0
    reference_size: Sequence[int] = (820, 1024)
    periodic = True
    pixel = 1.0  # lesions' diameters are in pixels

    def __post_init__(self) -> None:
        self.chunk = min(CHUNK, max(2, 2**23 // (self.height * self.width) * 2))
        self._gains: dict[torch.device, Tensor] = {}

    @cached_property
    def spectrum(self) -> Tensor:
        """The noise power spectrum, whose mean is the variance of a pixel."""

        def power(height: int, width: int) -> Tensor:
            frequency = radial_frequency(height, width)
            frequency[0, 0] = frequency[0, 1]
            return frequency**-self.exponent

        return power(self.height, self.width) * self.sd**2 / power(*self.reference_size).mean()

    def fields(self, split: Split, chunk: int, *, seed: int, device: torch.device, repeat: int = 0) -> Fields:
        if device not in self._gains:
            self._gains[device] = self.spectrum[:, : self.width // 2 + 1].sqrt().float().to(device)
        generator = stream(seed, f"power law/{repeat}", split, chunk, device=device)
        white = torch.randn(self.chunk, self.height, self.width, generator=generator, device=device)

        def coloured(part: Tensor) -> Tensor:
            return torch.fft.irfft2(torch.fft.rfft2(part).mul_(self._gains[device]), part.shape[1:]).add_(self.mean)

        images = in_batches(coloured, white)
        cases = torch.arange(self.chunk) + chunk * self.chunk
        return Fields(images, Regions.whole(*images.shape), torch.zeros(self.chunk), cases)

    def stamps(self, lesion: Settings, centres: Tensor) -> Tensor:
        """A lesion of peak 1, the same at each of `centres`: a disc, or a Gaussian as wide at half maximum."""
        radius = lesion["diameter"] / 2
        reach = math.ceil(radius * (1 if lesion["shape"] == "disc" else 4.5))
        steps = torch.arange(-reach, reach + 1, device=centres.device)
        squared = (steps[:, None] ** 2 + steps**2) / radius**2
        stamp = (squared <= 1).float() if lesion["shape"] == "disc" else 0.5**squared
        return stamp.expand(len(centres), -1, -1)


def power_law_noise(
    count: int, *, seed: int, device: torch.device | str = "cpu", split: Split = "train", **model: Any
) -> Tensor:
    """`count` fields, as a float32 tensor of shape (count, height, width). `model` takes the fields of `PowerLaw`.

    >>> power_law_noise(3, seed=0, height=64, width=80).shape
    torch.Size([3, 64, 80])
    """
    noise = PowerLaw(**model)
    images = torch.empty(count, noise.height, noise.width, device=device)
    for chunk, size in chunks(count, noise.chunk):
        images[chunk * noise.chunk :][:size] = noise.fields(split, chunk, seed=seed, device=images.device).images[:size]
    return images
