"""Cases of a search task, and the cutting and pasting that makes them."""

from dataclasses import dataclass

import torch
from torch import Tensor

from dprime.objects.regions import Regions


@dataclass
class Cases:
    backgrounds: Tensor
    signals: Tensor  # what the lesions add at their reference amplitude; zero if they are in the backgrounds
    kinds: Tensor  # an index into the task's lesions, or -1 for none
    locations: Tensor  # row and column
    regions: Regions
    groups: Tensor

    @property
    def present(self) -> Tensor:
        return self.kinds >= 0

    def objects(self, gain: float | Tensor = 1.0) -> Tensor:
        """With the lesions at `gain` times their reference amplitude."""
        if isinstance(gain, Tensor):
            return torch.addcmul(self.backgrounds, gain, self.signals)
        return torch.add(self.backgrounds, self.signals, alpha=gain) if gain else self.backgrounds


def cut(images: Tensor, sources: Tensor, corners: Tensor, size: int, *, periodic: bool) -> Tensor:
    """Square patches of `images[sources]`. Past its edges an image wraps round, or is mirrored."""
    spans = corners.to(images.device)[..., None] + torch.arange(size, device=images.device)
    rows, columns = (
        span % n if periodic else torch.minimum(span % (2 * n), (-1 - span) % (2 * n))
        for span, n in zip(spans.unbind(1), images.shape[1:], strict=True)
    )
    return images[sources.to(images.device)[:, None, None], rows[:, :, None], columns[:, None]]


def paste(images: Tensor, targets: Tensor, stamps: Tensor, locations: Tensor, *, periodic: bool) -> None:
    """Add each stamp, of odd size, to `images[targets]` with its middle at a location."""
    device, (_, height, width) = images.device, images.shape
    rows, columns = (
        centre[:, None] + torch.arange(size, device=device) - size // 2
        for centre, size in zip(locations.to(device).T, stamps.shape[1:], strict=True)
    )
    if not periodic:
        stamps = stamps * ((rows >= 0) & (rows < height))[:, :, None] * ((columns >= 0) & (columns < width))[:, None]
    places = ((targets.to(device)[:, None] * height + rows % height) * width)[:, :, None] + (columns % width)[:, None]
    images.view(-1).index_add_(0, places.flatten(), stamps.flatten())
