"""The two measurements of an object: high resolution, and low."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from dprime.degradation.blur import blur_radius, gaussian_blur
from dprime.degradation.noise import add_noise
from dprime.errors import DprimeError


@dataclass(frozen=True, kw_only=True)
class ImagingSystem:
    """hr is the object plus noise. lr is blurred, averaged down, given noise, and interpolated back up."""

    blur_sd: float
    sigma_p: float
    sigma_g: float
    downsampling: int = 1
    poisson: bool = False

    @property
    def reach(self) -> int:
        """How far from an lr pixel the object still affects it."""
        return blur_radius(self.blur_sd) + 2 * (self.downsampling - 1)

    def high_resolution(self, objects: Tensor, generator: torch.Generator, *, twins: bool = False) -> Tensor:
        return add_noise(
            objects, generator, sigma_p=self.sigma_p, sigma_g=self.sigma_g, poisson=self.poisson, twins=twins
        )

    def low_resolution(self, objects: Tensor, generator: torch.Generator, *, twins: bool = False) -> Tensor:
        blurred = gaussian_blur(objects, sd=self.blur_sd)
        if self.downsampling == 1:
            return self.high_resolution(blurred, generator, twins=twins)
        if any(side % self.downsampling for side in objects.shape[-2:]):
            raise DprimeError(
                f"Images of {tuple(objects.shape[-2:])} pixels cannot be averaged down by {self.downsampling}."
            )
        measured = self.high_resolution(F.avg_pool2d(blurred, self.downsampling), generator, twins=twins)
        planes = measured.reshape(-1, 1, *measured.shape[-2:])
        return F.interpolate(planes, objects.shape[-2:], mode="bilinear", align_corners=False).view(objects.shape)
