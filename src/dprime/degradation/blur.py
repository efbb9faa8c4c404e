"""Gaussian blur."""

from functools import lru_cache

import torch
from torch import Tensor

from dprime.errors import DprimeError


def blur_radius(sd: float) -> int:
    return int(4 * sd + 0.5)


@lru_cache(maxsize=32)
def _blur_matrix(size: int, sd: float, radius: int, dtype: torch.dtype, device: torch.device) -> Tensor:
    offsets = torch.arange(-radius, radius + 1)
    weights = torch.softmax(-0.5 * (offsets.double() / sd) ** 2, 0)
    sources = (torch.arange(size)[:, None] + offsets).clamp(0, size - 1)
    matrix = torch.zeros(size, size, dtype=torch.float64).scatter_add_(1, sources, weights.expand(size, -1))
    return matrix.to(device, dtype)


def gaussian_blur(images: Tensor, *, sd: float, radius: int | None = None) -> Tensor:
    """Blur the last two axes, with edge pixels repeated and the kernel cut at `radius` (by default 4 `sd`).

    >>> gaussian_blur(torch.ones(2, 8, 8), sd=1.5).mean().round(decimals=5)
    tensor(1.)
    """
    if sd < 0 or not images.is_floating_point():
        raise DprimeError(f"Blur needs floating-point images and sd >= 0, not {images.dtype} and {sd}.")
    if sd == 0:
        return images
    # As matrix products: at these sizes faster than a one-channel convolution, and never rounded to TF32.
    radius = blur_radius(sd) if radius is None else radius
    rows, columns = (_blur_matrix(size, sd, radius, images.dtype, images.device) for size in images.shape[-2:])
    return rows @ (images @ columns.T)
