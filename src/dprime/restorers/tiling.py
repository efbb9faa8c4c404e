"""Run a network on overlapping tiles of images that are larger than it can take."""

from collections.abc import Callable

import torch.nn.functional as F
from torch import Tensor


def in_tiles(
    network: Callable[[Tensor], Tensor], images: Tensor, *, tile: tuple[int, int], overlap: int, scale: int
) -> Tensor:
    """Of each tile's output, the `overlap` input pixels along its inner edges are dropped.

    Images (n, height, width) that are smaller than a tile have their edge pixels repeated.
    """
    count, height, width = images.shape
    padded = F.pad(images, (0, max(0, tile[1] - width), 0, max(0, tile[0] - height)), mode="replicate")
    restored = images.new_empty(count, *(scale * side for side in padded.shape[1:]))
    tops, lefts = (
        [*range(0, side - size, size - 2 * overlap), side - size]
        for side, size in zip(padded.shape[1:], tile, strict=True)
    )
    # In reading order, so that later tiles write over the far edges of earlier ones.
    for top in tops:
        for left in lefts:
            part = network(padded[:, top : top + tile[0], left : left + tile[1]])
            y, x = (scale * overlap * (start > 0) for start in (top, left))
            rows = slice(scale * top + y, scale * (top + tile[0]))
            restored[:, rows, scale * left + x : scale * (left + tile[1])] = part[:, y:, x:]
    return restored[:, : scale * height, : scale * width]
