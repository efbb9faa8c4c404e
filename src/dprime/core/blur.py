"""Gaussian blur."""

from functools import lru_cache, partial

import torch
from torch import Tensor

from dprime.core.devices import full_precision, in_batches
from dprime.errors import DprimeError


def blur_radius(sd: float) -> int:
    return int(4 * sd + 0.5)


@lru_cache(maxsize=32)
def _bands(size: int, sd: float, radius: int, dtype: torch.dtype, device: torch.device) -> list[tuple[slice, Tensor]]:
    """The blur's matrix along one axis, without its zeros: for each run of output pixels, its inputs and weights."""
    offsets = torch.arange(-radius, radius + 1)
    weights = torch.softmax(-0.5 * (offsets.double() / sd) ** 2, 0)
    run = max(32 if device.type == "cpu" else 1024, 2 * radius)  # on a GPU, launches cost more than zeros
    bands = []
    for outputs in torch.arange(size).split(run if size > 2 * run else size):
        sources = (outputs[:, None] + offsets).clamp(0, size - 1)
        first, past = int(sources.min()), int(sources.max()) + 1
        matrix = weights.new_zeros(len(outputs), past - first)
        matrix.scatter_add_(1, sources - first, weights.expand(len(outputs), -1))
        bands.append((slice(first, past), matrix.to(device, dtype)))
    return bands


def gaussian_blur(images: Tensor, *, sd: float, radius: int | None = None) -> Tensor:
    """Blur images with a Gaussian. Their edge pixels are repeated outward.

    Args:
        images: A floating-point tensor whose last two axes are rows and columns.
        sd: The Gaussian's SD, in pixels.
        radius: Where the Gaussian is cut off, in pixels. By default, at 4 `sd`.

    Returns:
        A tensor of the same shape.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> dp.gaussian_blur(torch.ones(2, 8, 8), sd=1.5).mean().round(decimals=5)
        tensor(1.)
    """
    if sd < 0 or not images.is_floating_point():
        raise DprimeError(f"Blur needs floating-point images and sd >= 0, not {images.dtype} and {sd}.")
    if sd == 0:
        return images
    blur = partial(blur_at_once, sd=sd, radius=blur_radius(sd) if radius is None else radius)
    return in_batches(blur, images.reshape(-1, *images.shape[-2:]), light=True).view(images.shape)


def blur_at_once(images: Tensor, *, sd: float, radius: int) -> Tensor:
    """The same, for images that are few enough for the cache already."""
    # As matrix products: at these sizes faster than a one-channel convolution.
    for _ in range(2):  # each pass turns the image, and blurs what are then its columns
        bands = _bands(images.shape[-1], sd, radius, images.dtype, images.device)
        with full_precision():
            parts = [matrix @ images[..., inputs].mT for inputs, matrix in bands]
        images = torch.cat(parts, -2) if len(parts) > 1 else parts[0]
    return images
