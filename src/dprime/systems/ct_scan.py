"""One CT scan of a batch of objects: from line integrals, through counts, to a sinogram or to images in HU."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from dprime.core.geometry import central
from dprime.core.physics import KnownPhysics
from dprime.core.task import Objects
from dprime.systems import quarter_turns
from dprime.systems.counts import poisson_counts
from dprime.systems.fan_beam import FanBeam, Geometry, fan_beam

if TYPE_CHECKING:
    from dprime.systems.ct import CT

AIR = -1000  # HU
LEAST_COUNT = 0.5  # stands for a count of zero, which has no logarithm
CENTRE = (0.0, 0.0)


class Scan:
    """With `whole`, it has every ray. Otherwise only those near the grid, and the others count as free of noise."""

    def __init__(self, ct: CT, device: torch.device, *, whole: bool) -> None:
        self.ct, self.device = ct, device
        self.geometry = Geometry(**{name: getattr(ct, name) for name in Geometry._fields})
        self.beam = fan_beam(self.geometry, device, whole=whole)

    def within_body(self, objects: Tensor) -> Tensor:
        """The objects, with air where they lie outside the disc of water."""
        if not self.ct.water_disc:
            return objects
        outside = (self.beam.y[:, None].hypot(self.beam.x) - self.ct.water_disc / 2) / self.ct.pixel + 0.5
        return objects.lerp(objects.new_tensor(AIR), outside.clamp(0, 1).to(objects))

    def integrals(self, objects: Objects) -> Iterator[Tensor]:
        """For each block of views, as (views, cells, twins, cases). A background is projected once for its twins."""
        per_hu, labels = self.ct.water / -AIR, objects.labels.reshape(-1, len(objects.backgrounds)).to(self.device)
        air = self.within_body(objects.backgrounds.new_zeros(1, 1)) if self.ct.water_disc else AIR
        backgrounds = self.within_body(objects.backgrounds)
        disc, parts = objects.signal.exact_disc, [self._projected(backgrounds - air, 1)]
        if disc:
            inserts = _chords(self.beam, disc.diameter, self.ct.centre) * (disc.contrast * per_hu)
        else:
            parts.append(self._projected(self.within_body(objects.images) - backgrounds, len(labels)))
        body = _chords(self.beam, self.ct.water_disc, CENTRE) * self.ct.water
        projected = [part for part in parts if part is not None]
        for views in self.beam.blocks:
            total = body[views, :, None, None]
            if disc:
                total = torch.addcmul(total, inserts[views, :, None, None], labels.float())
            for part in projected:
                total = total.add(next(part), alpha=per_hu)
            yield total.expand(-1, -1, *labels.shape)

    def measured(self, objects: Objects, random: torch.Generator, drawn: int) -> Iterator[Tensor]:
        """The same from counts, whose noise is that of the first among `drawn` cases.

        Twins share their draws, and the rays near the grid have the same in any scan.
        """
        near, count = fan_beam(self.geometry, self.device, whole=False), len(objects.backgrounds)
        seed = int(torch.randint(2**31, (), generator=random, device=random.device))
        for_far_rays, photons = torch.Generator(random.device).manual_seed(seed), self.ct.photons * self.ct.dose / 100

        def normal(cells: Tensor, generator: torch.Generator) -> Tensor:
            draws = torch.randn(*cells.shape, drawn, generator=generator, device=random.device)
            return draws[..., :count].to(self.device)

        for views, integrals in zip(self.beam.blocks, self.integrals(objects), strict=True):
            draws = normal(near.cells[views], random)
            if near.width < self.beam.width:
                places = near.cells[views, :, None].expand_as(draws)
                draws = normal(self.beam.cells[views], for_far_rays).scatter_(1, places, draws)
            counts = poisson_counts(integrals.neg().exp_().mul_(photons), draws[:, :, None])
            yield counts.clamp_min_(LEAST_COUNT).div_(photons).log_().neg_()

    def sinograms(self, blocks: Iterator[Tensor]) -> Tensor:
        """As (twins, cases, views, cells)."""
        return torch.cat([block.permute(2, 3, 0, 1) for block in blocks], 2)

    def images(self, blocks: Iterator[Tensor], cases: int) -> Tensor:
        """Filtered backprojection, to images in HU. Any twins follow their cases, and count among them."""
        beam = self.beam
        filtered = (beam.filtered(views, block.flatten(2)) for views, block in zip(beam.blocks, blocks, strict=True))
        images = (
            quarter_turns.backproject(beam, filtered)
            if quarter_turns.suits(beam, cases)
            else beam.backproject(filtered)
        )
        if beam.width < self.ct.cells:
            images = images + _far_rays(beam, self.ct.water_disc) * self.ct.water
        return images * (-AIR / self.ct.water) + AIR

    def _projected(self, images: Tensor, twins: int) -> Iterator[Tensor] | None:
        """Only the central square that holds all their pixels but zeros is projected. None if they are all zero."""
        images = images.flatten(0, -3)
        if not images.requires_grad:
            if not len(filled := images.ne(0).any(0).nonzero()):
                return None
            images = central(images, min(self.ct.size, 2 * int((filled - self.ct.size // 2).abs().max()) + 1))
        is_few = quarter_turns.suits(self.beam, len(images))
        blocks = quarter_turns.project(self.beam, images) if is_few else self.beam.project(images)
        return (block.unflatten(2, (twins, -1)) for block in blocks)


@lru_cache(maxsize=8)
def _chords(beam: FanBeam, diameter: float, centre: tuple[float, float]) -> Tensor:
    return beam.chords(diameter, centre)


@lru_cache(maxsize=4)
def _far_rays(near: FanBeam, diameter: float) -> Tensor:
    """What the rays outside a band add to the image of a disc of attenuation 1. They cross nothing but that disc."""
    whole = fan_beam(near.geometry, near.device, whole=True)
    far = _chords(whole, diameter, CENTRE).scatter(1, near.cells, 0)
    filtered = whole.filtered(slice(None), far[..., None]).gather(1, near.cells[..., None])
    return near.backproject(filtered[views] for views in near.blocks)


class CTPhysics(KnownPhysics):
    """Images are (n, 1, size, size) in HU, and sinograms (n, 1, views, cells) of line integrals."""

    system: CT

    def A(self, x: Tensor) -> Tensor:
        return self.system.project(x[:, 0])[:, None]

    def A_adjoint(self, y: Tensor) -> Tensor:
        images = y.new_zeros(len(y), 1, self.system.size, self.system.size)
        return torch.autograd.functional.vjp(self.A, images, y, create_graph=y.requires_grad)[1]
