"""Measurement noise: signal-dependent (quantum) plus constant (electronic)."""

import torch
from torch import Tensor

from dprime.core.modules import needs_gradient
from dprime.errors import DprimeError


def add_noise(
    images: Tensor,
    generator: torch.Generator,
    *,
    sigma_p: float,
    sigma_g: float,
    poisson: bool = False,
    twins: bool = False,
) -> Tensor:
    """Add noise of variance sigma_p² f + sigma_g² to each pixel of value f.

    Gaussian noise has a gradient, for the draw that was made.

    Args:
        images: A tensor of any shape.
        generator: What the noise is drawn from, on its own device.
        sigma_p: The scale of the noise that grows with the pixel's value.
        sigma_g: The SD of the noise that does not, in grey levels.
        poisson: Whether the first term is true Poisson counts, of sigma_p² grey levels each, and not Gaussian.
        twins: Whether the images along the first axis share their draw.

    Returns:
        A tensor of the same shape.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> noisy = dp.add_noise(torch.zeros(100, 32, 32), torch.Generator(), sigma_p=0, sigma_g=2)
        >>> round(float(noisy.std()), 1)
        2.0
    """
    shape = images.shape[1:] if twins else images.shape
    normal = torch.randn(shape, generator=generator, device=generator.device).to(images.device)
    if sigma_p == 0:  # the SD is rounded as it is below, so that either way gives the same images
        return images + images.new_tensor(sigma_g**2).sqrt() * normal.to(images.dtype)
    if not poisson:
        variances = images.clamp_min(0).mul_(sigma_p**2).add_(sigma_g**2)
        if not needs_gradient(images):
            return variances.sqrt_().mul_(normal).add_(images)
        is_noisy = variances > 0  # the root has no derivative at zero
        return images + torch.where(is_noisy, variances, 1).sqrt().mul(is_noisy).mul(normal).to(images.dtype)
    if needs_gradient(images):
        raise DprimeError("Poisson counts have no gradient. Detach the images, or turn `poisson` off.")
    rates = images.to(generator.device, torch.float64).clamp_min(0) / sigma_p**2
    counts = torch.poisson(rates[0] if twins else rates, generator)
    if twins:  # the first is as it would be alone. Each other keeps a share of its counts, or adds to them
        shares = (rates[1:] / rates[0].clamp_min(1e-300)).clamp_max(1)
        kept = torch.binomial(counts.expand_as(shares).contiguous(), shares, generator)
        counts = torch.cat([counts[None], kept + torch.poisson((rates[1:] - rates[0]).clamp_min(0), generator)])
    return images + ((counts - rates) * sigma_p**2).to(images) + sigma_g * normal
