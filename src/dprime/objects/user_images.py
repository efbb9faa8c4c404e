"""Backgrounds cut from a user's images."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from dprime.core.chunks import CHUNK, Split
from dprime.io.pool import Pool


class ImportedBackgrounds:
    """Held-out cases are squares side by side, each used once. Training cases lie anywhere in the training images."""

    def __init__(self, *, images: dict[str, Any], size: int, images_per_case: int, slope: float, offset: float) -> None:
        self.pool, self.slope, self.offset = Pool.open(images, size, images_per_case), slope, offset

    def draw(self, split: Split, chunk: int, count: int, generator: torch.Generator) -> Tensor:
        pool, size = self.pool, self.pool.size
        if split == "train":
            random = np.random.default_rng(generator.initial_seed())
            # An image is read once for as many windows as it holds.
            each = len(pool.corners())
            sources = random.choice(pool.images(split), -(-CHUNK // each)).repeat(each)[:CHUNK]
            corners = random.integers(np.array(pool.stack.shape) - size + 1, size=(CHUNK, 2))
        else:
            sources, corners = self._held_out(split, chunk * CHUNK + np.arange(count))
        windows = np.empty((count, size, size), np.float32)
        for source in np.unique(sources[:count]):
            (image,) = pool.stack.read(source, source + 1)
            for case in np.flatnonzero(sources[:count] == source):
                row, column = corners[case]
                windows[case] = image[row : row + size, column : column + size]
        return torch.from_numpy(self.slope * windows + self.offset)

    def patients(self, split: Split, numbers: NDArray[np.int64]) -> NDArray[np.int64]:
        """Whose images these held-out cases are from."""
        return self._held_out(split, numbers)[0] // self.pool.images_per_case

    def _held_out(self, split: Split, numbers: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        images, corners = self.pool.images(split), self.pool.corners()
        turn, place = np.divmod(numbers, len(corners))
        # Classes alternate, so each image starts one place on: otherwise a class would keep to certain places.
        return images[turn % len(images)], corners[(place + turn * (1 - len(corners) % 2)) % len(corners)]
