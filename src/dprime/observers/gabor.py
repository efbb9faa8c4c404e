"""Gabor channels, and the channelised Hotelling observer that uses them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from dprime.observers.hotelling import Candidates, SecondOrder, channelised_template

FREQUENCIES = (3 / 256, 3 / 128, 3 / 64, 3 / 32, 3 / 16, 3 / 8)


def gabor_channels(
    size: int | tuple[int, int],
    *,
    frequencies: Sequence[float] = FREQUENCIES,
    orientations: int = 5,
    phases: Sequence[float] = (0, math.pi / 2),
) -> Tensor:
    """One-octave channels exp(-4 ln2 r^2 / w^2) cos(2 pi f u + phase), with w = 6 ln2 / (pi f).

    Frequencies are in cycles a pixel. The shape is (channels, height, width), ordered by frequency, then
    orientation, then phase.

    >>> gabor_channels(64).shape
    torch.Size([60, 64, 64])
    """
    y, x = (torch.arange(n, dtype=torch.float64) - n // 2 for n in ((size, size) if isinstance(size, int) else size))
    y = y[:, None]
    # An odd number spans the circle, as the paper lists them. An even number would then repeat directions.
    angles = torch.arange(orientations, dtype=torch.float64) * math.pi * (1 + orientations % 2) / orientations
    grid = torch.cartesian_prod(x.new_tensor(frequencies), angles, x.new_tensor(phases))
    frequency, angle, phase = grid.T[..., None, None]
    width = 6 * math.log(2) / (math.pi * frequency)
    envelope = torch.exp(-4 * math.log(2) * (x**2 + y**2) / width**2)
    return envelope * torch.cos(2 * math.pi * frequency * (x * angle.cos() + y * angle.sin()) + phase)


@dataclass(frozen=True, kw_only=True)
class GaborCHO:
    frequencies: Sequence[float]
    orientations: int

    def candidates(self, classes: SecondOrder) -> Candidates:
        size = math.isqrt(len(classes.covariance))
        channels = gabor_channels(size, frequencies=self.frequencies, orientations=self.orientations)
        channels = channels.flatten(1).to(classes.covariance.device)
        template = channelised_template(classes.covariance, classes.mean_difference, channels=channels)
        return Candidates(template[None], torch.linalg.svdvals(channels @ classes.covariance @ channels.T))
