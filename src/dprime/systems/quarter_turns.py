"""Scan a few centred images faster, by the scanner's symmetry.

For a few images, nearly all the time goes into finding where each ray meets each pixel. A view that is a quarter of a
turn further on sees the image turned by as much. So a quarter of the views serve, with four turns of each image.
"""

from collections.abc import Iterable, Iterator

import torch
import torch.nn.functional as F
from torch import Tensor

from dprime.systems.fan_beam import VIEWS_AT_A_TIME, FanBeam

FEW = 16  # images


def suits(beam: FanBeam, images: int) -> bool:
    geometry = beam.geometry
    return images <= FEW and geometry.centre == (0, 0) and geometry.views % 4 == 0 and beam.width == geometry.cells


def project(beam: FanBeam, images: Tensor) -> Iterator[Tensor]:
    """As `FanBeam.project`."""
    spare = 1 - images.shape[-1] % 2  # only an odd size has its central pixel in the middle
    odd = F.pad(images, (0, spare, 0, spare))
    turned = torch.cat([odd.rot90(-turns, (1, 2)) for turns in range(4)])
    quarter = torch.cat(list(_first_quarter(beam).project(turned)))
    return iter(torch.cat(quarter.chunk(4, 2)).split(VIEWS_AT_A_TIME))


def backproject(beam: FanBeam, filtered: Iterable[Tensor]) -> Tensor:
    """As `FanBeam.backproject`."""
    quarter, side_by_side = _first_quarter(beam), torch.cat(torch.cat(list(filtered)).chunk(4), 2)
    turned = quarter.backproject(side_by_side[views] for views in quarter.blocks).chunk(4)
    size = beam.geometry.size
    return torch.stack([each.rot90(turns, (1, 2)) for turns, each in enumerate(turned)]).sum(0)[:, :size, :size]


def _first_quarter(beam: FanBeam) -> FanBeam:
    geometry = beam.geometry
    return FanBeam(
        geometry._replace(size=geometry.size // 2 * 2 + 1), beam.device, whole=True, views=geometry.views // 4
    )
