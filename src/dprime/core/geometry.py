"""Crops. The centre of an image of n pixels is pixel n // 2, at every size."""

import torch.nn.functional as F
from torch import Tensor


def central(images: Tensor, size: int) -> Tensor:
    """The central `size` x `size` pixels. Beyond the image, its edge pixels are repeated."""
    width = images.shape[-1]
    start = width // 2 - size // 2
    if size <= width:
        return images[..., start : start + size, start : start + size]
    return F.pad(images, (-start, size + start - width) * 2, mode="replicate")


def trim(images: Tensor, pixels: int) -> Tensor:
    return images[..., pixels : images.shape[-2] - pixels, pixels : images.shape[-1] - pixels]
