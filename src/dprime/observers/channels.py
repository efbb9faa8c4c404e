"""The formulas of channels, in NumPy, for simulated images and users' alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.polynomial.laguerre import lagvander
from numpy.typing import NDArray

from dprime.core.arrays import Values


@dataclass(frozen=True)
class View:
    """What an observer is told of the region that it sees."""

    shape: tuple[int, int]
    centre: tuple[float, float]  # row and column, which may lie between pixels
    signal: Values | None = None
    zoom: float = 1.0  # these pixels to one of those in which the observer's settings are stated
    spacing: tuple[float, float] | None = None  # between its rows and between its columns, in mm

    @classmethod
    def central(cls, shape: tuple[int, int], signal: Values | None = None) -> "View":
        return cls(shape, (shape[0] // 2, shape[1] // 2), signal)

    @property
    def offsets(self) -> tuple[Values, Values]:
        """From the centre, as a column and a row, in the settings' pixels."""
        y, x = ((np.arange(size) - middle) / self.zoom for size, middle in zip(self.shape, self.centre, strict=True))
        return y[:, None], x

    @property
    def frequencies(self) -> tuple[Values, Values]:
        """Of an FFT, as a column and a row, in cycles a pixel of the settings."""
        v, u = (np.fft.fftfreq(size, 1 / self.zoom).astype(np.float64) for size in self.shape)
        return v[:, None], u


def gabor(
    view: View, frequencies: Sequence[float], orientations: int, phases: Sequence[float] = (0, math.pi / 2)
) -> Values:
    """One-octave channels exp(-4 ln2 r^2 / w^2) cos(2 pi f u + phase), with w = 6 ln2 / (pi f)."""
    # An odd number spans the circle, as the paper lists them. An even number would then repeat directions.
    angles = np.arange(orientations) * math.pi * (1 + orientations % 2) / orientations
    frequency, angle, phase = (
        grid.reshape(-1, 1, 1) for grid in np.meshgrid(frequencies, angles, phases, indexing="ij")
    )
    decay = 4 * math.log(2) * (math.pi * frequency / (6 * math.log(2))) ** 2
    down, across = (  # the real part of a product of two one-dimensional waves
        np.exp(-decay * offset**2 + 2j * math.pi * frequency * share * offset + 0.5j * phase)
        for offset, share in zip(view.offsets, (np.sin(angle), np.cos(angle)), strict=True)
    )
    return np.concatenate([down.real, -down.imag], 2) @ np.concatenate([across.real, across.imag], 1)


def laguerre_gauss(view: View, channels: int, width: float) -> Values:
    """sqrt(2) / a exp(-pi r^2 / a^2) L_j(2 pi r^2 / a^2), for j from 0, with a the `width`."""
    x = 2 * math.pi * (np.hypot(*view.offsets) / width) ** 2
    return math.sqrt(2) / width * np.exp(-x / 2) * np.moveaxis(lagvander(x, channels - 1), -1, 0)


def difference_of_gaussians(view: View, channels: int, sigma: float, ratio: float, bandwidth: float) -> Values:
    """exp(-(f / (Q s_j))^2 / 2) - exp(-(f / s_j)^2 / 2) in frequency, with s_j = sigma ratio^j for j from 1."""
    v, u = view.frequencies
    scaled = np.hypot(v, u) / (sigma * ratio ** np.arange(1, channels + 1))[:, None, None]
    gains = np.exp(-((scaled / bandwidth) ** 2) / 2) - np.exp(-(scaled**2) / 2)
    shift = np.exp(-2j * math.pi * (v * view.centre[0] + u * view.centre[1]) / view.zoom)
    return np.fft.ifft2(gains * shift).real


def signal_sd(view: View) -> float:
    """The SD, in the view's pixels, of the Gaussian most like the signal. An unknown signal is taken as small."""
    if view.signal is None:
        return 1.5 * view.zoom
    return gaussian_width(view, view.signal) * view.zoom / math.sqrt(2 * math.pi)


def gaussian_width(view: View, signal: Values) -> float:
    """a in the Gaussian exp(-pi r^2 / a^2) that is most like the signal."""
    y, x = view.offsets
    widths = np.geomspace(1.5 / view.zoom, min(view.shape) / view.zoom, 400)
    down, across = (np.exp(-math.pi * (offset.ravel() / widths[:, None]) ** 2) for offset in (y, x))
    likeness = (down @ np.abs(signal) * across).sum(1) / np.sqrt((down**2).sum(1) * (across**2).sum(1))
    return float(widths[likeness.argmax()])


def smoothed(images: NDArray[Any], sd: float) -> Values:
    """By a Gaussian of `sd` pixels that wraps round the edges."""
    rows, columns = images.shape[-2:]
    squared = np.fft.fftfreq(rows)[:, None] ** 2 + np.fft.rfftfreq(columns) ** 2
    return np.fft.irfft2(np.fft.rfft2(images) * np.exp(-2 * (math.pi * sd) ** 2 * squared), (rows, columns))


def orthonormal(channels: Values) -> Values:
    """A basis of the same channels. It gives the same Hotelling template, without their bad conditioning."""
    _, sizes, basis = np.linalg.svd(channels, full_matrices=False)
    return basis[sizes > 1e-10 * sizes[0]]
