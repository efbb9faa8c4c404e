"""A channelised Hotelling observer's d', with a gradient, for use in a loss."""

from functools import lru_cache

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from dprime.core.devices import full_precision
from dprime.core.modules import needs_gradient
from dprime.errors import DprimeError
from dprime.observers.channels import orthonormal
from dprime.statistics.hotelling import hotelling_weights


def detectability(absent: Tensor, present: Tensor, channels: Tensor | ArrayLike) -> Tensor:
    """The d′ of a channelised Hotelling observer on one batch, with a gradient, for use in a loss.

    Its square is m' K^-1 m, where m is the difference of the classes' mean channel outputs and K is the mean of their
    covariances. Both come from this one batch, so on independent images the square is too high by about 2 channels / n.
    Twins, which share their background and noise, avoid most of that.

    Args:
        absent: Images without the signal, of shape (n, height, width) or (n, 1, height, width).
        present: Images with it, likewise.
        channels: Filters of shape (channels, height, width), such as `gabor_channels` makes.

    Returns:
        A tensor with one value.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> noise, spot = torch.randn(4000, 4, 4, generator=torch.Generator().manual_seed(0)), torch.eye(4)
        >>> round(float(dp.detectability(noise, noise + spot, spot[None])), 1)
        2.0
    """
    filters = torch.as_tensor(channels).double()
    for images in (absent, present):
        if images.shape[-2:] != filters.shape[1:] or images.shape[1:-2] not in ((), (1,)) or images.ndim < 3:
            raise DprimeError(f"Images of {tuple(images.shape)} do not fit channels of {tuple(filters.shape)}.")
    basis, dtype = filters.flatten(1), torch.promote_types(absent.dtype, torch.float32)
    if not needs_gradient(basis):
        # An orthonormal basis loses nothing in float32, in which the images are projected several times faster.
        basis = _orthonormal(basis.detach().cpu().numpy().tobytes(), len(basis)).to(dtype)
    if min(len(absent), len(present)) < 2 or len(absent) + len(present) < len(basis) + 3:
        raise DprimeError(f"{len(basis)} channels need {len(basis) + 3} images or more, and 2 of each class.")
    with full_precision(), torch.autocast(absent.device.type, enabled=False):
        basis = basis.to(absent.device)
        outputs = [(each.flatten(1).to(basis.dtype) @ basis.T).double() for each in (absent, present)]
    covariance = torch.atleast_2d(torch.cov(outputs[0].T) + torch.cov(outputs[1].T)) / 2
    difference = outputs[1].mean(0) - outputs[0].mean(0)
    squared = difference @ hotelling_weights(covariance, difference)
    # The root has no derivative at zero.
    return squared.clamp_min(1e-30).sqrt().to(dtype)


@lru_cache(maxsize=4)
def _orthonormal(channels: bytes, count: int) -> Tensor:
    """A training loop gives the same channels at every step, and their SVD takes longer than all the rest."""
    with torch.inference_mode(False):  # a later call may need a gradient through it
        return torch.from_numpy(orthonormal(np.frombuffer(channels).reshape(count, -1)))


def squared_dprime(absent: Tensor, differences: Tensor) -> Tensor:
    """Of the Hotelling observer, from channel outputs of class 0, and of class 1 minus its twin.

    It is unbiased for Gaussian outputs. In particular no twin is paired with itself: a network could otherwise
    earn d' by making the differences noisy.
    """
    (cases, channels), twins = absent.shape, len(differences)
    products = differences @ hotelling_weights(torch.cov(absent.T), differences.T)
    return (products.sum() - products.trace()) / (twins * (twins - 1)) * (cases - channels - 2) / (cases - 1)
