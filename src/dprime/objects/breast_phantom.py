"""A breast phantom with skin, compartments and ligaments. It is a stand-in for the paper's OpenVCT phantoms.

Each compartment has a seed with an oriented Gaussian, and a voxel belongs to the likeliest seed. Ligaments lie
where the two likeliest are nearly tied. Seeds are laid out in the uncompressed breast, so compression flattens them.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from dprime.systems.volume import FAT, GLAND, SKIN, Volume

# Semi-axes of the two quarter ellipsoids of a 450 mL breast, in millimetres.
DEPTH, WIDTH, ABOVE, BELOW = 50.0, 50.0, 50.0, 120.0
THICKNESS = 45.0
STRETCH = (THICKNESS / (2 * WIDTH), 1.11, 1.53)  # of z, y and x by compression, which keeps the volume
SKIN_MM, LIGAMENT_MM = 1.5, 0.4
GLAND_IN_FATTY, GLAND_IN_DENSE, GLAND_IN_LIGAMENT = 0.2, 0.8, (0.5, 0.7)
DENSE_COMPARTMENTS = (0.05, 0.35)
TILE_MM, CANDIDATES = 4.0, 12  # each tile of a layer weighs only the seeds likeliest at its middle
NIPPLE_Y = (ABOVE - BELOW) / 2 * STRETCH[1]  # which centres the outline on y = 0


class Seeds(NamedTuple):
    centres: Tensor  # (seeds, 3), in the compressed breast
    precisions: Tensor  # (seeds, 3, 3)
    gland: Tensor  # each compartment's glandular share
    ligament_gland: float


@dataclass(frozen=True, kw_only=True)
class BreastPhantom:
    """A stand-in for a compressed breast. Call it with a generator and a device to draw a volume of attenuation.

    Args:
        voxel: The voxels' width in mm. Layers are twice that apart, since tomosynthesis resolves little in depth.
        compartments: How many compartments of fat or gland it has.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> volume = dp.BreastPhantom(voxel=2, compartments=20)(torch.Generator(), torch.device("cpu"))
        >>> volume.attenuation.ndim  # layers, rows and columns
        3
    """

    voxel: float = 0.2
    compartments: int = 400

    def __call__(self, generator: torch.Generator, device: torch.device) -> Volume:
        seeds = self._seeds(generator)
        layers, tile = round(THICKNESS / (2 * self.voxel)), max(2, round(TILE_MM / self.voxel))
        spacing = (THICKNESS / layers, self.voxel, self.voxel)
        rows, columns = (
            math.ceil(size / (tile * self.voxel)) for size in ((ABOVE + BELOW) * STRETCH[1], DEPTH * STRETCH[2])
        )
        z = (torch.arange(layers, device=device) + 0.5) * spacing[0]
        y = (torch.arange(rows * tile, device=device) - (rows * tile - 1) / 2) * self.voxel
        x = (torch.arange(columns * tile, device=device) + 0.5) * self.voxel
        batch = max(1, (2**23 if device.type == "cuda" else 2**16) // (len(y) * len(x)))
        gland = torch.cat([_gland_share(seeds, part, y, x, tile, spacing) for part in z.split(batch)])

        depth = _depth_under_surface(z[:, None, None], y[:, None], x)
        solid, under_skin = (((depth - level) / self.voxel + 0.5).clamp_(0, 1) for level in (0, SKIN_MM))
        tissue = FAT + (GLAND - FAT) * gland
        return Volume(under_skin * tissue + (solid - under_skin) * SKIN, depth > SKIN_MM, spacing)

    def _seeds(self, generator: torch.Generator) -> Seeds:
        def uniform(low: float, high: float, *shape: int) -> Tensor:
            return low + (high - low) * torch.rand(shape, generator=generator)

        count, stretch = self.compartments, torch.tensor(STRETCH)
        box = torch.tensor([THICKNESS, (ABOVE + BELOW) * STRETCH[1], DEPTH * STRETCH[2]])
        points = (uniform(0, 1, 4 * count + 100, 3) - torch.tensor([0, 0.5, 0])) * box
        centres = points[_depth_under_surface(*points.T) > 0][:count]

        # Shells are ellipsoids through the nipple. The long axis lies in the seed's shell, toward the nipple.
        relaxed = (centres - torch.tensor([THICKNESS / 2, NIPPLE_Y, 0])) / stretch
        across, forward = relaxed[:, :2], relaxed[:, 2:] / DEPTH
        toward = torch.cat([-across * forward, DEPTH * (1 - forward**2)], 1)
        toward = toward / toward.norm(dim=1, keepdim=True) + 0.2 * torch.randn(count, 3, generator=generator)
        axes = torch.linalg.qr(torch.cat([toward[..., None], torch.randn(count, 3, 2, generator=generator)], 2)).Q
        longest = uniform(1, 4, count, 1)
        lengths = torch.cat([longest, longest ** uniform(0, 1, count, 1), torch.ones(count, 1)], 1)
        factors = axes / stretch[:, None] / (lengths / lengths.prod(1, keepdim=True) ** (1 / 3))[:, None]

        from_nipple = (centres - torch.tensor([THICKNESS / 2, NIPPLE_Y, box[2]])).norm(dim=1)
        dense = round(count * float(uniform(*DENSE_COMPARTMENTS)))
        gland = torch.full((count,), GLAND_IN_FATTY)
        gland[torch.multinomial(torch.exp(-from_nipple / 25), max(1, dense), generator=generator)] = GLAND_IN_DENSE
        return Seeds(centres, factors @ factors.mT, gland, float(uniform(*GLAND_IN_LIGAMENT)))


def _depth_under_surface(z: Tensor, y: Tensor, x: Tensor) -> Tensor:
    """Millimetres inside the slab, whose rim is rounded between the plates. Negative outside."""
    a, b = DEPTH * STRETCH[2], torch.where(y < NIPPLE_Y, ABOVE, BELOW) * STRETCH[1]
    u, v = x / a, (y - NIPPLE_Y) / b
    radius = torch.hypot(u, v)
    from_outline = (1 - radius) * radius / torch.hypot(u / a, v / b).clamp_min(1e-9)
    rim = 0.4 * THICKNESS  # its width, seen from above
    return THICKNESS / 2 * (1 - torch.hypot((1 - from_outline / rim).clamp_min(0), 2 * z / THICKNESS - 1))


def _gland_share(seeds: Seeds, z: Tensor, y: Tensor, x: Tensor, tile: int, spacing: tuple[float, ...]) -> Tensor:
    """Of some layers, with each boundary spread over the voxels that it crosses."""
    centres, precisions, gland = (each.to(z.device) for each in seeds[:3])
    middles = torch.cartesian_prod(z, y.view(-1, tile).mean(1), x.view(-1, tile).mean(1))
    steps = (torch.arange(tile, device=z.device) - (tile - 1) / 2) * spacing[1]
    offsets = torch.cartesian_prod(steps.new_zeros(1), steps, steps)

    # About a tile's middle m, half a seed's squared distance at m + d is level + slope . d + d' P d / 2.
    def products(points: Tensor) -> Tensor:
        return (points[:, :, None] * points[:, None]).flatten(1) / 2

    pulls = (precisions @ centres[..., None])[..., 0]
    levels = products(middles) @ precisions.flatten(1).T - middles @ pulls.T + (pulls * centres).sum(1) / 2
    level, near = levels.topk(min(CANDIDATES, len(centres)), largest=False)
    precision = precisions[near]
    slope = (precision * middles[:, None, None]).sum(-1) - pulls[near]
    distances = level[..., None] + slope @ offsets.T + precision.flatten(2) @ products(offsets).T
    least, first = distances.min(1, keepdim=True)
    next_least, second = distances.scatter_(1, first, torch.inf).min(1, keepdim=True)

    squared = weighted = torch.zeros_like(least)
    for axis, size in enumerate(spacing):
        gradients = slope[..., axis, None] + precision[:, :, axis] @ offsets.T
        change = (gradients.gather(1, second) - gradients.gather(1, first)).square()
        squared, weighted = squared + change, weighted + change * size**2
    to_boundary, footprint = (
        (next_least - least) / (squared.sqrt() + 1e-9),
        ((weighted + 1e-9) / (squared + 1e-9)).sqrt(),
    )
    within, beyond = (((to_boundary + side * LIGAMENT_MM / 2) / footprint + 0.5).clamp(0, 1) for side in (-1, 1))
    shares = gland[near][..., None].expand_as(distances)
    mixed = (
        within * shares.gather(1, first)
        + (beyond - within) * seeds.ligament_gland
        + (1 - beyond) * shares.gather(1, second)
    )
    return mixed.view(len(z), -1, len(x) // tile, tile, tile).transpose(2, 3).reshape(len(z), len(y), len(x))
