"""Gabor channels, as a tensor."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from dprime.observers.channelised import GABOR_FREQUENCIES
from dprime.observers.channels import View, gabor


def gabor_channels(
    size: int | tuple[int, int],
    *,
    frequencies: Sequence[float] = GABOR_FREQUENCIES,
    orientations: int = 5,
    phases: Sequence[float] = (0, math.pi / 2),
) -> Tensor:
    """One-octave channels exp(-4 ln2 r^2 / w^2) cos(2 pi f u + phase), with w = 6 ln2 / (pi f).

    Frequencies are in cycles a pixel. The shape is (channels, height, width), ordered by frequency, then
    orientation, then phase.

    >>> gabor_channels(64).shape
    torch.Size([60, 64, 64])
    """
    view = View.central((size, size) if isinstance(size, int) else size)
    return torch.from_numpy(gabor(view, frequencies, orientations, phases))
