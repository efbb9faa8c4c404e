"""The calcification task: nothing (class 0), or one of several clusters at a random angle (class 1)."""

import math
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from dprime.objects.clusters import generated_clusters, read_clusters


class CalcificationSignal:
    """Inserts a cluster s as f (1 + c s), with c uniform over `contrast`.

    `file` is the real MaskMC.mat. Without it, the clusters are generated stand-ins.
    """

    def __init__(self, *, contrast: Sequence[float] = (0.05, 0.06), file: str | None = None) -> None:
        self.contrast = contrast
        self.clusters = torch.from_numpy(read_clusters(file) if file else generated_clusters())

    def insert(self, backgrounds: Tensor, labels: Tensor, generator: torch.Generator) -> Tensor:
        # Drawn for every case, so that a case's cluster depends on no other's label.
        choice, turn, level = torch.rand(len(labels), 3, generator=generator)[labels == 1].to(backgrounds.device).T
        objects = backgrounds.clone()
        if len(choice):
            clusters = self.clusters.to(backgrounds.device)[(choice * len(self.clusters)).long()]
            signals = rotated_crop(clusters, 2 * math.pi * turn, backgrounds.shape[-1])
            low, high = self.contrast
            objects[labels == 1] *= 1 + (low + (high - low) * level)[:, None, None] * signals
        return objects


def rotated_crop(pictures: Tensor, angles: Tensor, size: int) -> Tensor:
    """Each picture turned about its middle (bilinear, zeros outside), then cut to its middle `size` pixels."""
    pixels = (torch.arange(size, device=pictures.device) - (size - 1) / 2) * 2 / pictures.shape[-1]
    turned = (pixels + 1j * pixels[:, None]) * torch.exp(1j * angles)[:, None, None]
    return F.grid_sample(pictures[:, None], torch.view_as_real(turned), align_corners=False)[:, 0]
