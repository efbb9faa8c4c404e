"""Projection, noise and filtered backprojection.

The source moves along y, at a fixed height over the chest wall. So each layer casts a scaled and shifted copy of
itself: projecting resamples its columns and then its rows, and backprojecting only shifts rows.
"""

import math
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from dprime.systems.volume import Volume

FILTER_MM = 8.0  # half-length of the filter's kernel


@dataclass(frozen=True, kw_only=True)
class Tomosynthesis:
    """A breast tomosynthesis scanner. A slice holds attenuation times length, as a projection does.

    Args:
        height: Rows of the detector, and of a slice.
        width: Its columns.
        pixel: The pixels' width, in mm.
        views: How many projections are taken.
        half_angle: The angle of the outermost views, in degrees.
        source_height: The source's distance from the detector, in mm.
        photons: How many are detected in a square millimetre of one view, without the breast.
        electronic_noise: Its SD, in photons per pixel.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> volume = dp.BreastPhantom(voxel=2, compartments=20)(torch.Generator(), torch.device("cpu"))
        >>> scanner = dp.Tomosynthesis(height=100, width=50, pixel=2)
        >>> scanner.reconstruct(scanner.expose(scanner.project(volume), torch.Generator()), depth=20).shape
        torch.Size([100, 50])
    """

    height: int
    width: int
    pixel: float = 0.14
    views: int = 15
    half_angle: float = 7.5
    source_height: float = 700.0
    photons: float = 1e6
    electronic_noise: float = 10.0

    def sources(self, device: torch.device) -> Tensor:
        """The source's y in each view."""
        return (
            self.source_height * torch.linspace(-1, 1, self.views, device=device).mul(self.half_angle).deg2rad().tan()
        )

    def pixels(self, device: torch.device) -> tuple[Tensor, Tensor]:
        """The y of each row and the x of each column, on the detector and in a slice alike."""
        y, x = (torch.arange(size, device=device) + 0.5 for size in (self.height, self.width))
        return (y - self.height / 2) * self.pixel, x * self.pixel

    def project(self, volume: Volume) -> Tensor:
        """Line integrals, (views, height, width)."""
        device, (layers, rows, _), (dz, dy, dx) = volume.attenuation.device, volume.attenuation.shape, volume.spacing
        (y, x), sources = self.pixels(device), self.sources(device)
        climbed = (torch.arange(layers, device=device) + 0.5) * dz / self.source_height
        planes = _columns(volume.attenuation, x * (1 - climbed[:, None]) / dx - 0.5)
        crossings = y[:, None] + (sources[:, None, None] - y[:, None]) * climbed
        sums = _sum_rows(planes, crossings.flatten(0, 1) / dy + (rows - 1) / 2).view(self.views, self.height, -1)
        slant = (1 + ((sources[:, None, None] - y[:, None]) ** 2 + x**2) / self.source_height**2).sqrt()
        return sums * slant * dz

    def expose(self, integrals: Tensor, generator: torch.Generator) -> Tensor:
        """Line integrals as measured. Counts are in the hundreds or more, so quantum noise is Gaussian."""
        incident = self.photons * self.pixel**2
        counts = incident * torch.exp(-integrals)
        noise = torch.randn(counts.shape, generator=generator, device=counts.device)
        return -torch.log((counts + noise * (counts + self.electronic_noise**2).sqrt()).clamp_min(1) / incident)

    def magnification(self, depth: Tensor) -> Tensor:
        return self.source_height / (self.source_height - depth)

    def shifts(self, depth: Tensor) -> Tensor:
        """How many rows each view moves what lies at `depth`, along a last axis."""
        return self.sources(depth.device) * (1 - self.magnification(depth[..., None])) / self.pixel

    def reconstruct(self, projections: Tensor, depth: float) -> Tensor:
        """The slice at `depth` over the detector, magnified as the middle view sees it.

        So columns need no interpolation, which would lay stripes of stronger and weaker noise over the slice.
        """
        rows = torch.arange(self.height, device=projections.device)[:, None] + self.shifts(
            projections.new_tensor(depth)
        )
        return self.filtered(_sum_rows(projections, rows) / self.views)

    def sphere(self, centres: Tensor, diameter: float) -> Tensor:
        """How spheres of unit attenuation show, each in the slice through its middle: (spheres, rows, columns).

        `centres` holds each one's depth, row and column. This is their exact projection in each view,
        reconstructed like the breast's. Both steps are linear, so it adds to a slice as the sphere would to the volume.
        """
        radius = math.ceil(0.65 * diameter / self.pixel) + 1  # magnified, and met by slanted rays
        fine = max(2, math.ceil(8 * self.pixel / diameter))  # rays a pixel, so that at least eight cross it
        device, size = centres.device, 2 * radius + 1
        steps = ((torch.arange(size * fine, device=device) + 0.5) / fine - size / 2) * self.pixel
        depth, row, column = centres.T[..., None, None]
        scale = 1 / self.magnification(depth)  # from the detector to the sphere's plane
        ray_x, ray_z, dx = (column + 0.5) * self.pixel * scale, self.source_height - depth, steps * scale
        total = torch.zeros(len(centres), len(steps), len(steps), device=device)
        for source, shift in zip(self.sources(device), self.shifts(depth).unbind(-1), strict=True):
            ray_y = (row + 0.5 - self.height / 2) * self.pixel * scale - source
            for detector_row in (shift.floor(), shift.floor() + 1):  # the two that backprojection interpolates
                dy = (steps[:, None] + (detector_row - shift) * self.pixel) * scale
                along = (dy * ray_y + dx * ray_x).square() / (ray_x**2 + ray_y**2 + ray_z**2)
                chord = 2 * (diameter**2 / 4 - dy**2 - dx**2 + along).clamp_min(0).sqrt()
                total += (1 - (detector_row - shift).abs()) * chord
        rows = len(self.kernel(device)) // 2
        return self.filtered(F.pad(F.avg_pool2d(total, fine) / self.views, (0, 0, rows, rows)))

    def kernel(self, device: torch.device) -> Tensor:
        """A ramp along y under a Hann window, with gain 1 at zero frequency.

        Below 1 / (thickness x the scan's angle) all views see the same, so there the ramp levels off.
        """
        radius = math.ceil(FILTER_MM / self.pixel)
        frequency = torch.fft.rfftfreq(8 * radius, self.pixel, device=device)
        corner = 1 / (45 * 2 * math.tan(math.radians(self.half_angle)))
        gain = (1 + (frequency / corner) ** 2).sqrt() * torch.cos(math.pi * frequency * self.pixel) ** 2
        kernel = torch.fft.irfft(gain).roll(radius)[: 2 * radius + 1]
        return kernel / kernel.sum()

    def filtered(self, planes: Tensor) -> Tensor:
        """Every view has the same filter, along the same axis, so it can follow the backprojection."""
        kernel, rows = self.kernel(planes.device), planes.shape[-2]
        padded = rows + len(kernel)
        spectrum = torch.fft.rfft(planes, padded, dim=-2) * torch.fft.rfft(kernel, padded)[:, None]
        return torch.fft.irfft(spectrum, padded, dim=-2)[..., len(kernel) // 2 :, :][..., :rows, :]


def _neighbours(positions: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """The two samples about each position, and their weights in linear interpolation. Outside is zero."""
    indices = positions.floor()[..., None] + torch.arange(2, device=positions.device)
    weights = (1 - (indices - positions[..., None]).abs()) * ((indices >= 0) & (indices < size))
    return indices.clamp(0, size - 1).long(), weights


def _columns(planes: Tensor, positions: Tensor) -> Tensor:
    """Each plane at its own fractional columns. The tissue goes on behind the chest wall."""
    indices, weights = _neighbours(positions.clamp_min(0)[:, None], planes.shape[-1])
    left, right = (planes.gather(2, indices[..., side].expand(-1, planes.shape[1], -1)) for side in (0, 1))
    return left.mul_(weights[..., 0]).addcmul_(right, weights[..., 1])


def _sum_rows(planes: Tensor, positions: Tensor) -> Tensor:
    """For each line of `positions`, the sum over the planes of one fractional row from each."""
    indices, weights = _neighbours(positions, planes.shape[1])
    indices += torch.arange(len(planes), device=planes.device)[:, None] * planes.shape[1]
    weights = weights.flatten(1).to(planes.dtype)
    return F.embedding_bag(indices.flatten(1), planes.flatten(0, 1), mode="sum", per_sample_weights=weights)
