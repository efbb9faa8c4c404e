"""The locations that observers search in each image, held as each row's first column and the one past its last."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from dprime.errors import DprimeError


@dataclass
class Regions:
    extents: Tensor  # (images, rows, 2), whole numbers, on the CPU
    width: int

    @classmethod
    def whole(cls, count: int, height: int, width: int) -> "Regions":
        return cls(torch.tensor([0, width]).expand(count, height, 2), width)

    @classmethod
    def spanning(cls, masks: Tensor) -> "Regions":
        """From the first true pixel of each row to the last."""
        first, from_end = masks.byte().argmax(-1), masks.flip(-1).byte().argmax(-1)
        extents = torch.stack([first, masks.shape[-1] - from_end], -1) * masks.any(-1, keepdim=True)
        return cls(extents.cpu(), masks.shape[-1])

    def eroded(self, margin: int) -> "Regions":
        """Without what lies within `margin` pixels of a region's edge, or of the image's."""
        inward = self.extents.mT * torch.tensor([[1.0], [-1.0]])
        narrowest = F.max_pool1d(F.pad(inward, (margin, margin), value=self.width), 2 * margin + 1, 1) + margin
        return Regions((narrowest.mT * torch.tensor([1, -1])).long(), self.width)

    def cut(self, images: Tensor, corners: Tensor, size: int, margin: int) -> "Regions":
        """Within square patches, each of one of `images` from one of `corners`, and `margin` from their edges."""
        rows = corners[:, :1] + torch.arange(size)
        extents = self.extents[images[:, None], rows.clamp(0, self.extents.shape[1] - 1)] - corners[:, 1, None, None]
        kept = (rows >= 0) & (rows < self.extents.shape[1])
        kept[:, :margin] = kept[:, size - margin :] = False
        return Regions(extents.clamp(margin, size - margin) * kept[..., None], size)

    def mask(self, device: torch.device) -> Tensor:
        columns, extents = torch.arange(self.width, device=device), self.extents.to(device)
        return (columns >= extents[..., :1]) & (columns < extents[..., 1:])

    def sample(self, generator: torch.Generator, images: Tensor | slice = slice(None)) -> Tensor:
        """A (row, column) in each of `images`, uniform to the pixel."""
        first, past = self.extents[images].unbind(-1)
        widths = (past - first).clamp_min(0)
        ends = widths.cumsum(1)
        if not ends[:, -1].all():
            raise DprimeError("An image has no location left to search. Lower the task's margin.")
        pixel = (torch.rand(len(ends), 1, generator=generator, dtype=torch.float64) * ends[:, -1:]).long()
        row = torch.searchsorted(ends, pixel, right=True)
        return torch.cat([row, (past - ends).gather(1, row) + pixel], 1)
