"""All that a scanning observer knows of a version: each lesion's mean image, and the noise power spectrum."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from dprime.statistics.frequencies import Rings


def transformed(centred: Tensor) -> Tensor:
    """The Fourier transform of pictures whose origin is their centre."""
    return torch.fft.fft2(torch.fft.ifftshift(centred, (-2, -1)))


@dataclass
class Spectra:
    """On one grid, in float64, with each lesion at its centre."""

    signals: Tensor
    noise: Tensor  # its mean is the variance of a pixel
    mean: Tensor

    @property
    def transforms(self) -> Tensor:
        return transformed(self.signals)

    def ring_power(self) -> NDArray[np.float64]:
        """Rows of a frequency, in cycles a pixel, and the mean power in the ring about it."""
        rings = Rings(self.noise.shape)
        return np.column_stack([rings.frequencies, rings.mean(self.noise.numpy())])

    def exponent(self, low: float, high: float) -> float:
        """beta of 1 / f^beta: a straight line through the rings between two frequencies."""
        rings = self.ring_power()
        first = min(int(np.searchsorted(rings[:, 0], low)), len(rings) - 2)
        band = np.log(rings[first : max(first + 2, int(np.searchsorted(rings[:, 0], high)))])
        return -float(np.polyfit(band[:, 0], band[:, 1], 1)[0])

    def save(self, folder: Path) -> None:
        np.savez(folder / "spectra.npz", **{name: values.numpy() for name, values in vars(self).items()})

    @classmethod
    def load(cls, folder: Path) -> "Spectra":
        with np.load(folder / "spectra.npz") as arrays:
            return cls(**{name: torch.from_numpy(values) for name, values in arrays.items()})
