"""Traditional image quality, one value an image. The data range is never guessed."""

import torch
from torch import Tensor

from dprime.core.blur import blur_at_once
from dprime.core.devices import in_batches
from dprime.errors import DprimeError

WINDOW_SD, WINDOW_RADIUS = 1.5, 5


def mse(images: Tensor, reference: Tensor) -> Tensor:
    """The mean squared error of each image.

    Args:
        images: A floating-point tensor whose last two axes are rows and columns.
        reference: A tensor of the same shape.

    Returns:
        A tensor without the last two axes, in squared grey levels.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> dp.mse(torch.zeros(2, 4, 4), torch.full((2, 4, 4), 3.0)).tolist()
        [9.0, 9.0]
    """
    _check(images, reference)
    return (images - reference).square().mean((-2, -1))


def psnr(images: Tensor, reference: Tensor, *, data_range: float) -> Tensor:
    """The peak signal-to-noise ratio of each image: 10 log10(data_range² / MSE).

    Args:
        images: A floating-point tensor whose last two axes are rows and columns.
        reference: A tensor of the same shape.
        data_range: The span of the grey levels, such as 255 for bytes.

    Returns:
        A tensor without the last two axes, in decibels.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> dp.psnr(torch.zeros(1, 4, 4), torch.ones(1, 4, 4), data_range=100).round().tolist()
        [40.0]
    """
    return 10 * torch.log10(data_range**2 / mse(images, reference))


def ssim(images: Tensor, reference: Tensor, *, data_range: float) -> Tensor:
    """The structural similarity of each image (Wang et al., 2004), under a Gaussian window of 11 pixels and SD 1.5.

    Args:
        images: A floating-point tensor whose last two axes are rows and columns, of 11 pixels or more.
        reference: A tensor of the same shape.
        data_range: The span of the grey levels, such as 255 for bytes.

    Returns:
        A tensor without the last two axes. It is 1 for equal images.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> image = torch.rand(1, 16, 16)
        >>> dp.ssim(image, image, data_range=1).round(decimals=4).tolist()
        [1.0]
    """
    _check(images, reference)
    if min(images.shape[-2:]) <= 2 * WINDOW_RADIUS:
        raise DprimeError(f"SSIM needs images of 11 x 11 pixels or more, not {tuple(images.shape[-2:])}.")
    c1, c2 = (0.01 * data_range) ** 2, (0.03 * data_range) ** 2

    def local(values: Tensor) -> Tensor:
        blurred = blur_at_once(values, sd=WINDOW_SD, radius=WINDOW_RADIUS)
        return blurred[..., WINDOW_RADIUS:-WINDOW_RADIUS, WINDOW_RADIUS:-WINDOW_RADIUS]

    def similarity(x: Tensor, y: Tensor) -> Tensor:
        # In the centred sum and the difference: four blurs instead of five, and little lost to rounding.
        offset = (x + y).mean((1, 2), keepdim=True)
        total, gap = x + y - offset, x - y
        mean_total, mean_gap, total_power, gap_power = local(torch.stack([total, gap, total.square(), gap.square()]))
        mean_gap_squared = mean_gap.square()
        total_variance, gap_variance = total_power - mean_total.square() + 2 * c2, gap_power - mean_gap_squared
        level = (mean_total + offset).square() + 2 * c1
        luminance = (level - mean_gap_squared) / (level + mean_gap_squared)
        return (luminance * (total_variance - gap_variance) / (total_variance + gap_variance)).sum((1, 2))

    # A large image goes in strips, which stay in a CPU's cache.
    (height, width), edge = images.shape[-2:], 2 * WINDOW_RADIUS
    rows = height if images.is_cuda else max(118, 2**16 // width)
    planes = [each.reshape(-1, height, width) for each in (images, reference)]
    strips = ([each[:, top : top + rows + edge] for each in planes] for top in range(0, height - edge, rows))
    total = torch.stack([in_batches(similarity, *strip) for strip in strips]).sum(0)
    return total.view(images.shape[:-2]) / ((height - edge) * (width - edge))


def fidelity(images: Tensor, reference: Tensor, *, data_range: float) -> Tensor:
    """MSE, PSNR and SSIM, as columns."""
    ranged = [measure(images, reference, data_range=data_range) for measure in (psnr, ssim)]
    return torch.stack([mse(images, reference), *ranged], -1)


def _check(images: Tensor, reference: Tensor) -> None:
    if images.shape != reference.shape:
        raise DprimeError(f"Images of shape {tuple(images.shape)} have a reference of {tuple(reference.shape)}.")
    if not (images.is_floating_point() and reference.is_floating_point()):
        raise DprimeError(f"Images must be floating-point, not {images.dtype} and {reference.dtype}.")
