"""Noise power and signal transfer, as means over rings of spatial frequency up to Nyquist's."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dprime.core.arrays import Values

FAINT = 1e-4  # where a signal has under this share of its peak power, its transfer is not measured


def radial_frequency(shape: tuple[int, ...]) -> Values:
    """In cycles a pixel, on the grid of a two-dimensional FFT."""
    return np.hypot(np.fft.fftfreq(shape[0])[:, None], np.fft.fftfreq(shape[1]), dtype=np.float64)


def hann_window(shape: tuple[int, ...]) -> Values:
    """The periodic Hann window. It keeps a background's strong low frequencies from leaking into the rest."""
    return np.outer(*(np.sin(np.pi * np.arange(side) / side) ** 2 for side in shape))


def noise_power(deviations: Any) -> Any:
    """The power spectrum under a Hann window, summed over the images. White noise gives its variance for each.

    The images are an array or a tensor, with rows and columns as the last axes. The result is of the same kind.
    """
    shape = deviations.shape[-2:]
    window: Any = hann_window(shape)
    fft2: Any = np.fft.fft2
    if not isinstance(deviations, np.ndarray):  # torch is not imported here, so that reading files needs none
        window, fft2 = deviations.new_tensor(window), sys.modules["torch"].fft.fft2
    return (abs(fft2(deviations.reshape(-1, *shape) * window)) ** 2).sum(0) / (window**2).sum()


class Rings:
    def __init__(self, shape: tuple[int, ...]) -> None:
        radii = radial_frequency(shape).ravel()
        self._numbers, self._kept = np.rint(radii * min(shape)).astype(int), slice(1, min(shape) // 2 + 1)
        self.sizes = np.bincount(self._numbers)[self._kept]
        self.frequencies = self.mean(radii)  # in cycles a pixel
        self.taper = hann_window(shape)
        # Taking out an image's level also takes some of the noise in the lowest rings.
        self._left_of_white_noise = self.mean(1 - noise_power(np.ones(shape)) / self.taper.size)

    def mean(self, values: NDArray[Any]) -> Values:
        return np.bincount(self._numbers, values.ravel())[self._kept] / self.sizes

    def cross(self, first: NDArray[Any], second: NDArray[Any]) -> Values:
        """The cross-spectrum of two sets of images, summed over the images."""
        ours = np.fft.fft2(first)
        theirs = ours if second is first else np.fft.fft2(second)
        return self.mean((ours * theirs.conj()).real.reshape(-1, *self.taper.shape).sum(0))

    def power(self, deviations: NDArray[Any]) -> Values:
        """Summed over the images. White noise gives its variance for each."""
        # The window would spread each image's own level into the lowest rings.
        power = noise_power(deviations - deviations.mean((-2, -1), keepdims=True))
        return self.mean(power) / self._left_of_white_noise

    def transfer(self, measured: NDArray[Any], known: NDArray[Any]) -> Values:
        """The gain that best turns the known signals into the measured ones."""
        power = self.cross(known, known)
        return self.cross(measured, known) / np.where(power > FAINT * power.max(), power, np.nan)
