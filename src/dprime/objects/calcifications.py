"""The calcification task: nothing (class 0), or one of several clusters at a random angle (class 1)."""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Literal, Self

from pydantic import FilePath, model_validator

from dprime.core.settings import Real
from dprime.core.task import Signal
from dprime.core.user_files import content_hashes

if TYPE_CHECKING:
    from torch import Generator, Tensor


class CalcificationSignal(Signal):
    """A cluster of tiny bright specks, of a shape and at an angle that vary from case to case.

    A cluster s is put into the background f as f (1 + c s), with c uniform over `contrast`. `file` is the real
    MaskMC.mat. Without it, the clusters are generated stand-ins.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> images = dp.CalcificationSignal().insert(torch.ones(2, 128, 128), torch.tensor([0, 1]), torch.Generator())
        >>> (images.amax((1, 2)) > 1).tolist()
        [False, True]
    """

    kind: Literal["calcifications"] = "calcifications"
    recommended: ClassVar[str] = "resnet"  # no one template fits a cluster that varies
    contrast: tuple[Real, Real] = (0.05, 0.06)
    """The range of c in f (1 + c s)."""
    file: FilePath | None = None
    """Your copy of MaskMC.mat, or null for generated clusters."""

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.contrast[0] > self.contrast[1]:
            raise ValueError(f"contrast must be [low, high], not {list(self.contrast)}")
        return self

    def describe(self) -> str:
        return "a cluster of calcifications"

    def describe_details(self) -> list[str]:
        low, high = self.contrast
        return [
            "One of several clusters s was turned by a random angle, and put into the background f as f (1 + c s), "
            f"with the contrast c uniform from {low:g} to {high:g}."
        ]

    def caveats(self) -> list[str]:
        return [] if self.file else ["The clusters are generated stand-ins for the paper's real ones."]

    def file_hashes(self) -> list[str]:
        return content_hashes(self.file)

    @cached_property
    def clusters(self) -> Tensor:
        import torch

        from dprime.objects.clusters import generated_clusters, read_clusters

        return torch.from_numpy(read_clusters(str(self.file)) if self.file else generated_clusters())

    def insert(self, backgrounds: Tensor, labels: Tensor, generator: Generator) -> Tensor:
        """The backgrounds, (n, size, size), with a cluster where the label is 1."""
        import torch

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
    import torch

    pixels = (torch.arange(size, device=pictures.device) - (size - 1) / 2) * 2 / pictures.shape[-1]
    turned = (pixels + 1j * pixels[:, None]) * torch.exp(1j * angles)[:, None, None]
    return torch.nn.functional.grid_sample(pictures[:, None], torch.view_as_real(turned), align_corners=False)[:, 0]
