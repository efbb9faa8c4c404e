"""Run a trained restorer."""

import torch
import torch.nn.functional as F
from torch import Tensor

from dprime.devices import in_batches
from dprime.restorers.base import Restorer


@torch.no_grad()
def apply_restorer(restorer: Restorer, images: Tensor) -> Tensor:
    """Restore all but the outer `restorer.reach` pixels of images with any leading axes."""
    restored = in_batches(restorer, images.flatten(0, -3))
    return restored.unflatten(0, images.shape[:-2])


def restore(restorer: Restorer, images: Tensor) -> Tensor:
    """Restore whole images, (n, height, width). The network sees their edge pixels repeated outward."""
    return apply_restorer(restorer.eval(), F.pad(images, (restorer.reach,) * 4, mode="replicate"))
