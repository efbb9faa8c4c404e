"""The blob of a clustered lumpy background, and the plain way to add blobs up."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor


class Blobs(NamedTuple):
    """The blobs of some images, in order of image. Angles are from the x axis to the long axis."""

    image: Tensor
    y: Tensor
    x: Tensor
    angle: Tensor

    def select(self, which: Tensor | slice) -> "Blobs":
        return Blobs(*(field[which] for field in self))


@dataclass(frozen=True)
class BlobShape:
    """exp(-alpha r^beta / L), where L is the radius of the ellipse (long_axis, short_axis) toward r."""

    long_axis: float
    short_axis: float
    alpha: float
    beta: float

    def __call__(self, dy: Tensor, dx: Tensor, angle: Tensor) -> Tensor:
        cos, sin = angle.cos(), angle.sin()
        along = cos / self.long_axis * dx + sin / self.long_axis * dy
        across = cos / self.short_axis * dy - sin / self.short_axis * dx
        r_over_l = along.square_().add_(across.square_()).sqrt_()
        power = (dx * dx + dy * dy).clamp_min_(1e-20).log_().mul_((self.beta - 1) / 2).exp_()
        return r_over_l.mul_(power).mul_(-self.alpha).exp_()


def add_directly(images: Tensor, blobs: Blobs, shape: BlobShape) -> None:
    """Evaluate every blob at every pixel, in the precision of `images`, and add it to its image."""
    pixels = torch.arange(images.shape[-1], dtype=images.dtype, device=images.device)
    batch = max(1, (2**25 if images.is_cuda else 2**17) // images[0].numel())
    for start in range(0, len(blobs.image), batch):
        image, *place = blobs.select(slice(start, start + batch))
        y, x, angle = (field.to(images.dtype)[:, None, None] for field in place)
        images.index_add_(0, image, shape(pixels[:, None] - y, pixels - x, angle))
