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
    """Make one-octave Gabor filters, as channels for an observer.

    Each is exp(−4 ln 2 r² / w²) cos(2π f u + phase), with w = 6 ln 2 / (π f). Here r is the distance from the centre,
    and u the distance along the filter's orientation.

    Args:
        size: The side of the images, or their rows and columns.
        frequencies: In cycles per pixel.
        orientations: How many directions there are at each frequency.
        phases: In radians.

    Returns:
        A tensor of shape (channels, height, width), ordered by frequency, then orientation, then phase.

    Examples:
        >>> import dprime as dp
        >>> dp.gabor_channels(64).shape
        torch.Size([60, 64, 64])
    """
    view = View.central((size, size) if isinstance(size, int) else size)
    return torch.from_numpy(gabor(view, frequencies, orientations, phases))
