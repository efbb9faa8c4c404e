"""Clustered lumpy backgrounds (Bochud, Abbey and Eckstein, Optics Express 4, 33, 1999)."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from dprime.core.chunks import CHUNK, Split, chunks
from dprime.core.settings import Positive
from dprime.core.task import Background
from dprime.errors import DprimeError

if TYPE_CHECKING:
    import torch
    from torch import Tensor

    from dprime.objects.blobs import Blobs, BlobShape


class ClusteredLumpy(Background):
    """Random clusters of elongated blobs, which look like the tissue in a mammogram.

    The numbers of clusters and of blobs are Poisson. Clusters are uniform over the image, and blobs are Gaussian about
    their cluster's centre. With the defaults, pixels have a mean near 50 and an SD near 11.

    Under the convention `paper`, blobs lie on whole pixels and each has its own angle. Under `kupinski`, they lie
    anywhere, a cluster shares one angle, and clusters also fill a margin of two `cluster_sd` round the image.

    Examples:
        >>> import dprime as dp
        >>> task = dp.Task(dp.ClusteredLumpy(size=64, clusters=40), dp.Disc(diameter=5))
        >>> task.background.describe()
        'clustered lumpy backgrounds of 64 × 64 pixels'
    """

    kind: Literal["clustered_lumpy"] = "clustered_lumpy"
    clusters: Positive = Field(default=150, le=10_000)
    """Mean number of clusters in an image."""
    blobs_per_cluster: Positive = Field(default=20, le=1000)
    """Mean number of blobs in a cluster."""
    cluster_sd: Positive = Field(default=12, le=512)
    """SD of the blobs about their cluster's centre, in pixels."""
    long_axis: Positive = 5
    """The blob's Lx, in pixels."""
    short_axis: Positive = 2
    """The blob's Ly, in pixels."""
    alpha: Positive = 2.1
    """The blob is exp(-alpha r^beta / L)."""
    beta: Positive = Field(default=0.5, le=4)
    """See `alpha`."""
    convention: Literal["paper", "kupinski"] = "paper"
    """`kupinski` has sub-pixel centres, one angle a cluster and a padded field. It is far slower on a CPU."""

    def describe(self) -> str:
        return f"clustered lumpy backgrounds of {self.size} × {self.size} pixels"

    def describe_details(self) -> list[str]:
        placing = {
            "paper": "Blobs lay on whole pixels, each at its own angle.",
            "kupinski": "Blobs lay between pixels too, at one angle in each cluster, and in a margin round the image.",
        }
        return [
            f"A background had a mean of {self.clusters:g} clusters, each with a mean of {self.blobs_per_cluster:g} "
            f"blobs that were spread about its centre with an SD of {self.cluster_sd:g} pixels.",
            f"A blob was exp(−{self.alpha:g} r^{self.beta:g} / L), where L is the radius of an ellipse with half-axes "
            f"of {self.long_axis:g} and {self.short_axis:g} pixels.",
            placing[self.convention],
        ]

    @property
    def shape(self) -> BlobShape:
        from dprime.objects.blobs import BlobShape

        return BlobShape(self.long_axis, self.short_axis, self.alpha, self.beta)

    def draw(self, split: Split, chunk: int, count: int, generator: torch.Generator) -> Tensor:
        blobs = self.draw_blobs(CHUNK, generator)
        return self.render(blobs if count == CHUNK else blobs.select(blobs.image < count), count)

    def draw_blobs(self, count: int, generator: torch.Generator) -> Blobs:
        import torch

        from dprime.objects.blobs import Blobs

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
        from dprime.objects.blobs import add_directly
        from dprime.objects.harmonics import harmonic_sum

        device = blobs.x.device
        if self.convention == "paper" and (fast := harmonic_sum(self.shape, self.size, device)):
            return fast(blobs, count)
        images = blobs.x.new_zeros(count, self.size, self.size)
        add_directly(images, blobs, self.shape)
        return images


def clustered_lumpy(
    count: int, *, seed: int, device: torch.device | str = "cpu", split: Split = "train", **model: Any
) -> Tensor:
    """Draw clustered lumpy backgrounds.

    A larger count begins with the same images, and they are those of a run with that seed.

    Args:
        count: How many.
        seed: Every random draw follows from it.
        device: Where they are drawn. A GPU draws other images than a CPU.
        split: `train`, `validation` or `test`. No two splits share an image.
        **model: Any parameters of `ClusteredLumpy`.

    Returns:
        A float32 tensor of shape (count, size, size).

    Examples:
        >>> import dprime as dp
        >>> dp.clustered_lumpy(3, seed=0).shape
        torch.Size([3, 128, 128])
    """
    import torch

    from dprime.core.devices import across_cores
    from dprime.core.streams import background_stream
    from dprime.objects.harmonics import harmonic_sum

    if count < 0:
        raise DprimeError(f"count must not be negative, but is {count}.")
    background = ClusteredLumpy(**model)
    images = torch.empty(count, background.size, background.size, device=device)

    def fill(part: tuple[int, int]) -> None:
        chunk, size = part
        generator = background_stream(seed, split, chunk, 0, device)
        images[chunk * CHUNK :][:size] = background.draw(split, chunk, size, generator)

    harmonic_sum(background.shape, background.size, images.device)  # set up once, before the threads ask
    across_cores(fill, chunks(count), images.device)
    return images
