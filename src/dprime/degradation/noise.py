"""Measurement noise: signal-dependent (quantum) plus constant (electronic)."""

import torch
from torch import Tensor


def add_noise(
    images: Tensor,
    generator: torch.Generator,
    *,
    sigma_p: float,
    sigma_g: float,
    poisson: bool = False,
    twins: bool = False,
) -> Tensor:
    """Add noise of variance sigma_p^2 f + sigma_g^2 to each pixel f.

    It is Gaussian, or with `poisson`, true counts of sigma_p^2 each plus Gaussian noise of `sigma_g`. With
    `twins`, the images along the first axis share their draw. It is drawn on the generator's device.
    """
    shape = images.shape[1:] if twins else images.shape
    normal = torch.randn(shape, generator=generator, device=generator.device).to(images.device)
    if not poisson or sigma_p == 0:
        return images.clamp_min(0).mul_(sigma_p**2).add_(sigma_g**2).sqrt_().mul_(normal).add_(images)
    rates = images.to(generator.device, torch.float64).clamp_min(0) / sigma_p**2
    # Counts add, so twins can share the counts of the rate that they have in common.
    shared = rates.amin(0) if twins else rates
    counts = torch.poisson(shared, generator)
    if twins:
        counts = counts + torch.poisson(rates - shared, generator)
    return images + ((counts - rates) * sigma_p**2).to(images) + sigma_g * normal
