"""From one grid of pixels to another. Both grids span the same field, as in MATLAB's imresize."""

from collections.abc import Sequence

import torch.nn.functional as F
from torch import Tensor


def _resized(images: Tensor, shape: Sequence[int], mode: str) -> Tensor:
    planes = images.reshape(-1, 1, *images.shape[-2:])
    resized = F.interpolate(planes, tuple(shape), mode=mode, align_corners=False, antialias=mode == "bicubic")
    return resized.view(*images.shape[:-2], *shape)


def bicubic(images: Tensor, shape: Sequence[int]) -> Tensor:
    """Keys's kernel with a = -0.5, widened against aliasing where it shrinks: MATLAB's and Pillow's."""
    return _resized(images, shape, "bicubic")


def bilinear(images: Tensor, shape: Sequence[int]) -> Tensor:
    return _resized(images, shape, "bilinear")


def repeated(images: Tensor, factor: int) -> Tensor:
    return images.repeat_interleave(factor, -2).repeat_interleave(factor, -1)


def aligned_span(size: int, whole: int, factor: int) -> int:
    """The smallest central span of `size` or more, within `whole`, that keeps the grid of a downsampling."""
    return whole - 2 * (max(0, whole - size) // 2 // factor * factor)
