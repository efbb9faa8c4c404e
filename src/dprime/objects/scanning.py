"""Tomosynthesis slices of a volume, and where each is inside the breast."""

import torch
from torch import Tensor

from dprime.systems.tomosynthesis import Tomosynthesis
from dprime.systems.volume import FAT, Volume

DEPTHS = (0.2, 0.8)  # of the thickness: slices keep clear of the plates
EQUALISATION = 0.85  # as in clinical images, most of the fall in thickness toward the skin is taken out


def shadows_of(scanner: Tomosynthesis, volume: Volume) -> tuple[Tensor, Tensor]:
    """The line integrals, and what equalisation takes from them: most of an all-fat breast's."""
    outline = Volume(volume.attenuation.clamp_max(FAT), volume.inside, volume.spacing)
    return scanner.project(volume), EQUALISATION * scanner.project(outline)


def scan(
    scanner: Tomosynthesis, slices: int, volume: Volume, shadows: tuple[Tensor, Tensor], generator: torch.Generator
) -> tuple[Tensor, Tensor, Tensor]:
    """One exposure's slices, evenly spaced in depth; where each is inside the breast; and their depths."""
    device = volume.attenuation.device
    projections = scanner.expose(shadows[0], generator) - shadows[1]
    shares = (torch.arange(slices) + torch.rand((), generator=generator, device=device).cpu()) / slices
    depths = volume.thickness * (DEPTHS[0] + (DEPTHS[1] - DEPTHS[0]) * shares)
    images = torch.stack([scanner.reconstruct(projections, depth) for depth in depths.tolist()])
    (y, x), (dz, dy, dx) = scanner.pixels(device), volume.spacing
    layers = torch.nn.functional.pad(volume.inside[(depths / dz).long()], (0, 1, 1, 1))  # with a rim of outside
    scale = 1 / scanner.magnification(depths.to(device))[:, None]
    rows = (y * scale / dy + layers.shape[1] / 2).long().clamp(0, layers.shape[1] - 1)
    columns = (x * scale / dx).long().clamp_max(layers.shape[2] - 1)
    return (
        images,
        layers[torch.arange(slices, device=device)[:, None, None], rows[:, :, None], columns[:, None]],
        depths,
    )
