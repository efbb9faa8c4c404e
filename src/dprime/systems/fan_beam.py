"""Projection and filtered backprojection in a fan beam with a detector on an arc.

Cases lie along the last axis of every array here. Each ray or pixel is then a weighted sum of a few rows of a table,
which `embedding_bag` computes for all cases at once, on a CPU or a GPU, and with a gradient.
"""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from dprime.core.devices import full_precision

VIEWS_AT_A_TIME = 10  # random draws are made for so many, so another number would give other noise
RAYS_A_CELL = 4  # through a disc
MARGIN = 24  # cells on each side of the grid's shadow. Further rays hold under 0.01% of a pixel's noise variance
MOST_KEPT = 2**24  # pixels times views, up to which the backprojection's tables are kept

Strip = tuple[slice, Tensor, Tensor]  # some pixels; for each, its two nearest cells in each view; and their weights


class Geometry(NamedTuple):
    """Lengths are in mm."""

    source_to_centre: float
    source_to_detector: float
    cells: int
    cell: float
    offset: float  # in cells
    views: int
    cutoff: float
    size: int  # of the grid, whose pixel size // 2 lies at `centre`
    pixel: float
    centre: tuple[float, float]  # below the scanner's centre, and to the right of it


@lru_cache(maxsize=4)
def fan_beam(geometry: Geometry, device: torch.device, *, whole: bool) -> "FanBeam":
    return FanBeam(geometry, device, whole=whole)


class FanBeam:
    """Of each view it has a band of `width` cells from `first` on: the `whole` detector, or those near the grid.

    Values of some views are arrays of (views, width, cases). Here x runs to the right and y downward.
    """

    def __init__(self, geometry: Geometry, device: torch.device, *, whole: bool, views: int = 0) -> None:
        """With `views`, it projects and backprojects only the first so many."""
        self.geometry, self.device = geometry, device
        self.step = geometry.cell / geometry.source_to_detector  # the angle of one cell
        self.middle = (geometry.cells - 1) / 2 + geometry.offset  # the cell of the ray through the scanner's centre
        self.angles = -2 * math.pi / geometry.views * torch.arange(geometry.views, dtype=torch.float64, device=device)
        steps = geometry.pixel * (torch.arange(geometry.size, dtype=torch.float64, device=device) - geometry.size // 2)
        self.y, self.x = (steps + at for at in geometry.centre)
        corners = self._seen(self.angles, self.y[[0, 0, -1, -1], None], self.x[[0, -1, 0, -1], None])[0]
        first, last = corners.amin(0).floor().long() - MARGIN, corners.amax(0).ceil().long() + MARGIN
        width = int((last - first).max()) + 1
        self.width = geometry.cells if whole or width > 0.8 * geometry.cells else width
        self.first = first.clamp(0, geometry.cells - self.width)
        self.cells = self.first[:, None] + torch.arange(self.width, device=device)
        views = views or geometry.views
        self.blocks = [slice(start, min(views, start + VIEWS_AT_A_TIME)) for start in range(0, views, VIEWS_AT_A_TIME)]
        self._kept: dict[int, list[Strip]] = {}

    def chords(self, diameter: float, centre: tuple[float, float]) -> Tensor:
        """The length of each cell's rays within a disc, as (views, width)."""
        seen, squared_distance = self._seen(self.angles, *self.angles.new_tensor(centre))
        from_centre = self.cells - seen.view(-1, 1)
        lengths = torch.zeros_like(from_centre)
        for ray in range(RAYS_A_CELL):
            sine = torch.sin((from_centre + (ray + 0.5) / RAYS_A_CELL - 0.5) * self.step)
            lengths += (diameter**2 - 4 * squared_distance.view(-1, 1) * sine**2).clamp_min(0).sqrt()
        return (lengths / RAYS_A_CELL).float()

    def project(self, images: Tensor) -> Iterator[Tensor]:
        """For each block of views, the line integrals of images (cases, n, n) that lie about the grid's centre.

        By Joseph's method: a ray takes one linear interpolation from each column that it crosses or, if it is steep,
        from each row.
        """
        size, pixel = images.shape[-1], self.geometry.pixel
        lines = torch.cat([images.permute(2, 1, 0), images.permute(1, 2, 0)])  # the columns, and then the rows
        table = F.pad(lines, (0, 0, 1, 2)).flatten(0, 1)
        slopes = table.roll(-1, 0) - table
        along = torch.arange(size, device=self.device)
        line_starts, steps = (along * (size + 3)).int(), (along - size // 2).float()
        rays_at_a_time = max(1, (2**24 if images.is_cuda else 2**17) // size)
        for views in self.blocks:
            source, direction = self._rays(views)
            source = (source - torch.tensor(self.geometry.centre).to(source)) / pixel
            is_steep = (direction[:, 0].abs() > direction[:, 1].abs())[:, None]
            source, direction = (each.flip(1).where(is_steep, each) for each in (source, direction))
            slope = direction[:, :1] / direction[:, 1:]
            middle = source[:, :1] - slope * source[:, 1:] + size // 2 + 1
            rays = middle.float(), slope.float(), is_steep.int() * (size * (size + 3))
            sums = []
            for middle, slope, first_line in zip(*(each.split(rays_at_a_time) for each in rays), strict=True):
                across = torch.addcmul(middle, slope, steps).clamp_(0, size + 1)
                rows = across.int().add_(line_starts).add_(first_line)
                between = F.embedding_bag(rows, slopes, mode="sum", per_sample_weights=across.frac_())
                sums.append(F.embedding_bag(rows, table, mode="sum") + between)
            yield (torch.cat(sums) * (pixel / direction[:, 1:].abs()).float()).unflatten(0, (-1, self.width))

    def filtered(self, views: slice, integrals: Tensor) -> Tensor:
        weights = torch.cos((self.cells[views] - self.middle) * self.step)
        with full_precision():
            return ((integrals * weights[..., None]).mT @ self._filter).mT  # one product, since the matrix is symmetric

    def backproject(self, filtered: Iterable[Tensor]) -> Tensor:
        """From each block of views in turn, to images (cases, size, size)."""
        size, images = self.geometry.size, torch.empty(0)
        for views, block in zip(self.blocks, filtered, strict=True):
            if not views.start:
                images = block.new_zeros(size**2, block.shape[2])
            table = F.pad(block, (0, 0, 1, 2)).flatten(0, 1)  # so a pixel that falls off the detector gets nothing
            for pixels, rows, weights in self._tables(views):
                images[pixels].add_(F.embedding_bag(rows, table, mode="sum", per_sample_weights=weights))
        return images.T.reshape(-1, size, size)

    def _tables(self, views: slice) -> Iterator[Strip]:
        if self.geometry.size**2 * self.geometry.views > MOST_KEPT:
            return self._strips(views)
        if views.start not in self._kept:
            self._kept[views.start] = list(self._strips(views))
        return iter(self._kept[views.start])

    def _strips(self, views: slice) -> Iterator[Strip]:
        size, count = self.geometry.size, len(self.first[views])
        # A row of pixels and all its views lie along one axis, since short axes make slow loops.
        starts = (torch.arange(count, device=self.device) * (self.width + 3)).int().repeat(size)
        before_first, angles = (self.first[views] - 1).float().repeat(size), self.angles[views].float().repeat(size)
        x, height = self.x.float().repeat_interleave(count), max(1, (2**22 if starts.is_cuda else 2**13) // size)
        for top in range(0, size, height):
            cells, squared_distance = self._seen(angles, self.y[top : top + height, None].float(), x)
            cells.sub_(before_first).clamp_(0, self.width + 1)
            rows, weights = cells.int().add_(starts), squared_distance.reciprocal_()
            of_next = cells.frac_().mul_(weights)
            rows, weights = torch.stack([rows, rows + 1], -1), torch.stack([weights - of_next, of_next], -1)
            yield slice(top * size, (top + height) * size), rows.view(-1, 2 * count), weights.view(-1, 2 * count)

    def _seen(self, angles: Tensor, y: Tensor, x: Tensor) -> tuple[Tensor, Tensor]:
        """The cell that a point falls on in a view, and its squared distance from the source. All three broadcast."""
        cos, sin = angles.cos(), angles.sin()
        along = torch.addcmul(self.geometry.source_to_centre - x * cos, y, sin, value=-1)
        across = torch.addcmul(x * sin, y, cos, value=-1)
        cells = (across / along).atan_().mul_(1 / self.step).add_(self.middle)
        return cells, along.mul_(along).addcmul_(across, across)

    def _rays(self, views: slice) -> tuple[Tensor, Tensor]:
        """Each one's source and direction, as rows of y and x."""
        angles = self.angles[views, None].expand(-1, self.width).flatten()
        turned = angles + (self.cells[views].flatten().double() - self.middle) * self.step
        source, direction = (torch.stack([each.sin(), each.cos()], 1) for each in (angles, turned))
        return self.geometry.source_to_centre * source, -direction

    @cached_property
    def _filter(self) -> Tensor:
        """The ramp times (1 + cos(2 pi f / cutoff)) / 2 as a matrix, with Kak and Slaney's weights for an arc."""

        def ramp(cells: Tensor) -> Tensor:
            return torch.sinc(cells) / 2 - torch.sinc(cells / 2) ** 2 / 4

        geometry, cells = self.geometry, torch.arange(self.width, device=self.device)
        apart, shift = cells.double(), 1 / geometry.cutoff
        kernel = ramp(apart) / 2 + (ramp(apart - shift) + ramp(apart + shift)) / 4
        kernel *= math.pi / geometry.views * geometry.source_to_centre / self.step
        kernel /= torch.sinc(apart * self.step / math.pi) ** 2
        return kernel.float()[(cells[:, None] - cells).abs()]
