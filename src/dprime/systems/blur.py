"""The two measurements of an object: high resolution, and low."""

import math
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from dprime.core.blur import blur_radius, gaussian_blur
from dprime.core.sampling import bicubic, bilinear, repeated
from dprime.errors import DprimeError
from dprime.systems.noise import add_noise


@dataclass(frozen=True, kw_only=True)
class ImagingSystem:
    """hr is the object plus noise. lr is blurred, sampled down, given noise, and interpolated back up.

    `resampling` is `average` or `bicubic`. lr's noise has `noise_gain` times the SD of hr's.
    """

    blur_sd: float
    sigma_p: float
    sigma_g: float
    downsampling: int = 1
    resampling: str = "average"
    noise_gain: float = 1.0
    poisson: bool = False

    @property
    def reach(self) -> int:
        """How far from an lr pixel the object still affects it, in whole steps of the downsampling grid."""
        sampling = (4 if self.resampling == "bicubic" else 2) * (self.downsampling - 1)
        return math.ceil((blur_radius(self.blur_sd) + sampling) / self.downsampling) * self.downsampling

    def high_resolution(self, objects: Tensor, generator: torch.Generator, *, twins: bool = False) -> Tensor:
        return self._noisy(objects, generator, 1.0, twins)

    def low_resolution(self, objects: Tensor, generator: torch.Generator, *, twins: bool = False) -> Tensor:
        measured = self.native(objects, generator, twins=twins)
        return bilinear(measured, objects.shape[-2:]) if self.downsampling > 1 else measured

    def native(self, objects: Tensor, generator: torch.Generator, *, twins: bool = False) -> Tensor:
        """The lr image before it is interpolated: `downsampling` times smaller."""
        blurred, factor = gaussian_blur(objects, sd=self.blur_sd), self.downsampling
        if any(side % factor for side in objects.shape[-2:]):
            raise DprimeError(f"Images of {tuple(objects.shape[-2:])} pixels cannot be averaged down by {factor}.")
        if factor > 1 and self.resampling == "bicubic":
            blurred = bicubic(blurred, [side // factor for side in objects.shape[-2:]])
        elif factor > 1:
            blurred = F.avg_pool2d(blurred, factor)
        return self._noisy(blurred, generator, self.noise_gain, twins)

    def measure(self, objects: Tensor, resolution: str, generator: torch.Generator, *, twins: bool = False) -> Tensor:
        """`hr`, `lr`, or `native` with each pixel repeated: all on the objects' grid."""
        if resolution == "native":
            return repeated(self.native(objects, generator, twins=twins), self.downsampling)
        return (self.high_resolution if resolution == "hr" else self.low_resolution)(objects, generator, twins=twins)

    def _noisy(self, images: Tensor, generator: torch.Generator, gain: float, twins: bool) -> Tensor:
        sigma_p, sigma_g = gain * self.sigma_p, gain * self.sigma_g
        return add_noise(images, generator, sigma_p=sigma_p, sigma_g=sigma_g, poisson=self.poisson, twins=twins)
