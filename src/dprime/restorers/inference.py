"""Run a trained restorer."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dprime.core.devices import in_batches
from dprime.core.modules import call_module
from dprime.errors import DprimeError
from dprime.restorers.network import RestorerNetwork


@torch.no_grad()
def apply_restorer(restorer: RestorerNetwork, images: Tensor) -> Tensor:
    """Restore all but the outer `restorer.receptive_field` pixels of a batch of what it takes."""
    return in_batches(restorer, images)


def restore(restorer: nn.Module, images: Tensor) -> Tensor:
    """Apply a restorer to whole images.

    It runs in evaluation mode, in its weights' precision and on their device.

    Args:
        restorer: One of ours, which sees the images' edge pixels repeated outward, or any module of images of shape (n,
            1, height, width).
        images: A floating-point tensor of shape (n, height, width) or (n, 1, height, width).

    Returns:
        A tensor with the axes, type and device of `images`. It has a gradient if they need one.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> dp.restore(torch.nn.Conv2d(1, 1, 3, padding=1), torch.rand(2, 16, 16)).shape
        torch.Size([2, 16, 16])
    """
    is_planes = images.ndim == 3
    if not images.is_floating_point() or not (is_planes or (images.ndim == 4 and images.shape[1] == 1)):
        raise DprimeError(
            f"Images must be floating-point, of shape (n, height, width) or (n, 1, height, width), not {images.dtype} "
            f"of {tuple(images.shape)}."
        )
    receptive_field = restorer.receptive_field if isinstance(restorer, RestorerNetwork) else 0

    def restore_part(planes: Tensor) -> Tensor:
        restored = call_module(restorer, F.pad(planes, (receptive_field,) * 4, mode="replicate"))
        if len(restored) != len(planes) or restored.shape[1:-2] not in ((), (1,)) or restored.ndim < 3:
            raise DprimeError(f"From {len(planes)} images of one channel, the module gives {tuple(restored.shape)}.")
        return restored.flatten(0, -3).to(planes.dtype)

    restored = in_batches(restore_part, images.flatten(0, -3))
    return restored if is_planes else restored[:, None]
