"""The two measurements of an object: high resolution, and low."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from dprime.core.settings import NonNegative, Positive, Whole
from dprime.core.system import Resolution, System
from dprime.core.words import list_in_words
from dprime.errors import DprimeError

if TYPE_CHECKING:
    from torch import Generator, Tensor

    from dprime.core.task import Objects


class ImagingSystem(System):
    """Blur, downsampling and noise: the system for super-resolution and for denoising.

    An hr image is the object plus noise. An lr image is the object blurred, sampled down, given noise, and brought back
    to full size by bilinear interpolation. Images are tensors of shape (n, height, width).

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> system = dp.ImagingSystem(blur_sd=1.5, downsampling=2, sigma_p=0, sigma_g=1)
        >>> system.native(torch.zeros(3, 32, 32), torch.Generator()).shape
        torch.Size([3, 16, 16])
    """

    kind: Literal["blur"] = "blur"
    blur_sd: NonNegative = Field(default=0, le=64)
    """SD of the Gaussian blur of lr images, in pixels."""
    downsampling: Whole = Field(default=1, ge=1, le=16)
    """lr images are sampled down by this factor, and interpolated back up."""
    resampling: Literal["average", "bicubic"] = "average"
    """How they are sampled down. `bicubic` is MATLAB's imresize, on which most published networks were trained."""
    sigma_p: NonNegative = 0
    """The noise variance of a pixel f is sigma_p^2 f + sigma_g^2."""
    sigma_g: NonNegative
    """The SD of the noise that is the same in every pixel, in grey levels."""
    noise_gain: Positive = 1
    """The SD of lr images' noise over that of hr images': 2 for a quarter of the dose."""
    hr_noise: bool = True
    """Without it, the hr images are the objects themselves."""
    poisson: bool = False
    """Draw the first term as true Poisson counts, not as Gaussian noise."""

    def describe(self) -> str:
        steps = []
        if self.blur_sd > 0:
            steps.append(f"blurred by a Gaussian of SD {self.blur_sd:g} pixels")
        if self.downsampling > 1:
            method = "bicubic resampling" if self.resampling == "bicubic" else "averaging"
            steps.append(f"made {self.downsampling} times smaller by {method}")
        text = f"For the low-resolution (LR) images, the objects were {list_in_words(steps) or 'left sharp'}."
        is_noisy = bool(self.sigma_p or self.sigma_g)
        if is_noisy:
            terms = [f"{self.sigma_p:g}² f"] if self.sigma_p else []
            terms += [f"{self.sigma_g:g}²"] if self.sigma_g else []
            kind = "Poisson and Gaussian" if self.poisson else "Gaussian"
            text += f" Each pixel, of value f, then got {kind} noise of variance {' + '.join(terms)}"
            text += "." if self.noise_gain == 1 else f", with its SD multiplied by {self.noise_gain:g}."
        if self.downsampling > 1:
            text += " As the baseline, they were brought back to full size by bilinear interpolation."
        if is_noisy and self.hr_noise:
            factor = "" if self.noise_gain == 1 else ", without that factor"
            return f"{text} The reference (HR) images were the objects with their own draw of that noise{factor}."
        return f"{text} The reference (HR) images were the objects themselves."

    @property
    def receptive_field(self) -> int:
        """In whole steps of the downsampling grid."""
        from dprime.core.blur import blur_radius

        sampling = (4 if self.resampling == "bicubic" else 2) * (self.downsampling - 1)
        return math.ceil((blur_radius(self.blur_sd) + sampling) / self.downsampling) * self.downsampling

    @property
    def grid(self) -> int:
        return self.downsampling

    @property
    def is_affine(self) -> bool:
        return self.sigma_p == 0

    @property
    def reference_noise_variance(self) -> float | None:
        if not self.hr_noise:
            return 0.0
        return self.sigma_g**2 if self.is_affine else None

    @property
    def has_known_noise(self) -> bool:
        return self.sigma_g > 0

    @property
    def white_noise_sd(self) -> float | None:
        return self.noise_gain * self.sigma_g if self.is_affine else None

    def expected(self, objects: Objects) -> Tensor:
        return self._blurred_and_sampled(objects.images).unsqueeze(-3)

    def noise_variance(self, expected: Tensor) -> Tensor:
        return self.noise_gain**2 * (self.sigma_p**2 * expected.clamp_min(0) + self.sigma_g**2)

    def high_resolution(self, objects: Tensor, generator: Generator, *, twins: bool = False) -> Tensor:
        """The objects plus noise. With `twins`, the objects along the first axis share their draw."""
        return self._noisy(objects, generator, 1.0, twins) if self.hr_noise else objects

    def low_resolution(self, objects: Tensor, generator: Generator, *, twins: bool = False) -> Tensor:
        """The measurement, interpolated back to the objects' grid."""
        return self.reconstruct(self.native(objects, generator, twins=twins))

    def native(self, objects: Tensor, generator: Generator, *, twins: bool = False) -> Tensor:
        """The lr image before it is interpolated: `downsampling` times smaller."""
        return self._noisy(self._blurred_and_sampled(objects), generator, self.noise_gain, twins)

    def _blurred_and_sampled(self, objects: Tensor) -> Tensor:
        from torch.nn.functional import avg_pool2d

        from dprime.core.blur import gaussian_blur
        from dprime.core.sampling import bicubic

        blurred, factor = gaussian_blur(objects, sd=self.blur_sd), self.downsampling
        if any(side % factor for side in objects.shape[-2:]):
            raise DprimeError(f"Images of {tuple(objects.shape[-2:])} pixels cannot be averaged down by {factor}.")
        if factor > 1 and self.resampling == "bicubic":
            blurred = bicubic(blurred, [side // factor for side in objects.shape[-2:]])
        elif factor > 1:
            blurred = avg_pool2d(blurred, factor)
        return blurred

    def reconstruct(self, measurement: Tensor) -> Tensor:
        from dprime.core.sampling import bilinear

        if self.downsampling == 1:
            return measurement
        return bilinear(measurement, [side * self.downsampling for side in measurement.shape[-2:]])

    def measure(self, objects: Tensor, random: Generator) -> Tensor:
        return self.native(objects, random)

    def reference(self, objects: Tensor, random: Generator) -> Tensor:
        return self.high_resolution(objects, random)

    def image(self, objects: Tensor, resolution: Resolution, random: Generator) -> Tensor:
        """Twins are measured together, so that they can share Poisson counts too."""
        from dprime.core.sampling import repeated

        twins = objects.ndim == 4
        if resolution == "hr":
            return self.high_resolution(objects, random, twins=twins) if self.sigma_p or self.sigma_g else objects
        measured = self.native(objects, random, twins=twins)
        if resolution == "measurement":
            return measured.unsqueeze(-3)
        return repeated(measured, self.downsampling) if resolution == "native" else self.reconstruct(measured)

    def _noisy(self, images: Tensor, generator: Generator, gain: float, twins: bool) -> Tensor:
        from dprime.systems.noise import add_noise

        sigma_p, sigma_g = gain * self.sigma_p, gain * self.sigma_g
        return add_noise(images, generator, sigma_p=sigma_p, sigma_g=sigma_g, poisson=self.poisson, twins=twins)
