"""Noise power and signal transfer, as means over rings of spatial frequency up to Nyquist's."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dprime.statistics.delong import Values

FAINT = 1e-4  # where a signal has under this share of its peak power, its transfer is not measured


class Rings:
    def __init__(self, shape: tuple[int, ...]) -> None:
        radii = np.hypot(np.fft.fftfreq(shape[0])[:, None], np.fft.fftfreq(shape[1])).ravel()
        self._numbers, self._kept = np.rint(radii * min(shape)).astype(int), slice(1, min(shape) // 2 + 1)
        self.sizes = np.bincount(self._numbers)[self._kept]
        self.frequencies = self.mean(radii)  # in cycles a pixel
        # Hann's window keeps a background's strong low frequencies from leaking into the rest.
        taper = np.outer(*(np.hanning(side + 2)[1:-1] for side in shape))
        self.taper = taper / np.sqrt(np.mean(taper**2))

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
        tapered = (deviations - deviations.mean((-2, -1), keepdims=True)) * self.taper
        return self.cross(tapered, tapered) / self.taper.size

    def transfer(self, measured: NDArray[Any], known: NDArray[Any]) -> Values:
        """The gain that best turns the known signals into the measured ones."""
        power = self.cross(known, known)
        return self.cross(measured, known) / np.where(power > FAINT * power.max(), power, np.nan)
