"""Clustered lumpy backgrounds (Bochud, Abbey and Eckstein, Optics Express 4, 33, 1999)."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch import Tensor

from dprime.core.chunks import CHUNK, Split, chunks
from dprime.core.devices import across_cores
from dprime.core.streams import stream
from dprime.errors import DprimeError
from dprime.objects.blobs import Blobs, BlobShape, add_directly
from dprime.objects.harmonics import harmonic_sum


@dataclass(frozen=True, kw_only=True)
class ClusteredLumpy:
    """Poisson-many clusters, uniform over the field, of Poisson-many blobs, Gaussian about each centre.

    Lengths are in pixels. Under the convention `paper`, blobs lie on whole pixels and each has its own angle.
    Under `kupinski`, they lie anywhere, a cluster shares one angle, and clusters also fill a margin of two
    `cluster_sd` round the field; that takes the slow direct sum.
    """

    size: int = 128
    clusters: float = 150
    blobs_per_cluster: float = 20
    cluster_sd: float = 12
    long_axis: float = 5
    short_axis: float = 2
    alpha: float = 2.1
    beta: float = 0.5
    convention: Literal["paper", "kupinski"] = "paper"

    def __post_init__(self) -> None:
        if self.convention not in ("paper", "kupinski"):
            raise DprimeError(f"convention must be 'paper' or 'kupinski', not {self.convention!r}.")
        for name, value in vars(self).items():
            if name != "convention" and not 0 < value < math.inf:
                raise DprimeError(f"{name} must be a positive number, not {value!r}.")

    @property
    def shape(self) -> BlobShape:
        return BlobShape(self.long_axis, self.short_axis, self.alpha, self.beta)

    def __call__(self, count: int, generator: torch.Generator) -> Tensor:
        """The first `count` images of the chunk that `generator` draws, on its device."""
        blobs = self.draw_blobs(CHUNK, generator)
        return self.render(blobs if count == CHUNK else blobs.select(blobs.image < count), count)

    def draw(self, split: Split, chunk: int, count: int, generator: torch.Generator) -> Tensor:
        return self(count, generator)

    def draw_blobs(self, count: int, generator: torch.Generator) -> Blobs:
        random: dict[str, Any] = {"generator": generator, "device": generator.device}

        def owners(parents: int, mean: float) -> Tensor:
            rates = torch.full((parents,), float(mean), device=generator.device)
            return torch.repeat_interleave(torch.poisson(rates, generator).long())

        padding = 2 * self.cluster_sd if self.convention == "kupinski" else 0
        field = self.size + 2 * padding
        image = owners(count, self.clusters * (field / self.size) ** 2)
        cluster = owners(len(image), self.blobs_per_cluster)
        centres = torch.rand(2, len(image), **random) * field - padding
        y, x = centres.index_select(1, cluster) + self.cluster_sd * torch.randn(2, len(cluster), **random)
        if self.convention == "kupinski":
            angle = math.pi * torch.rand(len(image), **random)[cluster]
            return Blobs(image[cluster], y - 0.5, x - 0.5, angle)
        return Blobs(image[cluster], y.floor(), x.floor(), math.pi * torch.rand(len(cluster), **random))

    def render(self, blobs: Blobs, count: int) -> Tensor:
        device = blobs.x.device
        if self.convention == "paper" and (fast := harmonic_sum(self.shape, self.size, device)):
            return fast(blobs, count)
        images = torch.zeros(count, self.size, self.size, device=device)
        add_directly(images, blobs, self.shape)
        return images


def clustered_lumpy(
    count: int, *, seed: int, device: torch.device | str = "cpu", split: Split = "train", **model: Any
) -> Tensor:
    """`count` backgrounds, as a float32 tensor of shape (count, size, size).

    `model` takes the fields of `ClusteredLumpy`. A larger count begins with the same images, and they are
    the workflow's for that seed and split. A GPU draws other images than a CPU.

    >>> clustered_lumpy(3, seed=0).shape
    torch.Size([3, 128, 128])
    """
    if count < 0:
        raise DprimeError(f"count must not be negative, but is {count}.")
    background = ClusteredLumpy(**model)
    images = torch.empty(count, background.size, background.size, device=device)

    def fill(part: tuple[int, int]) -> None:
        chunk, size = part
        images[chunk * CHUNK :][:size] = background(size, stream(seed, "background", split, chunk, device=device))

    harmonic_sum(background.shape, background.size, images.device)  # set up once, before the threads ask
    across_cores(fill, chunks(count), images.device)
    return images
