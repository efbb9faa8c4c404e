"""A user's images as backgrounds: which go to which split, and how many cases they give."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dprime.core.chunks import Split
from dprime.errors import DprimeError
from dprime.io.image_files import open_stack
from dprime.io.stack import Stack

SHARES: tuple[Split, ...] = ("test", "train", "validation", "test", "train")  # patients are dealt out in this order


@dataclass
class Pool:
    stack: Stack
    size: int
    images_per_case: int

    @classmethod
    def open(cls, images: dict[str, Any], size: int, images_per_case: int) -> "Pool":
        # A signal is inserted later, so a background needs no orientation, and test images stay those that readers saw.
        stack = open_stack(**images, orient=False)
        if min(stack.shape) < size:
            raise DprimeError(f"{stack.name} has images of {stack.shape}, under the backgrounds' size of {size}.")
        if len(stack) % images_per_case or len(stack) < 10 * images_per_case:
            raise DprimeError(
                f"{stack.name} has {len(stack)} images. Backgrounds need 10 whole cases or more, of "
                f"{images_per_case} each, to split into training, validation and test."
            )
        return cls(stack, size, images_per_case)

    def images(self, split: Split) -> NDArray[np.int64]:
        """In an order that mixes a case's images with the others', and so with both classes."""
        random, numbers = np.random.default_rng(0), np.arange(len(self.stack))
        turns = random.permutation(len(numbers) // self.images_per_case)[numbers // self.images_per_case]
        return random.permutation(numbers[np.array(SHARES)[turns % len(SHARES)] == split])

    def corners(self) -> NDArray[np.int64]:
        """Of the squares that an image holds side by side, about its centre."""
        rows, columns = (side % self.size // 2 + self.size * np.arange(side // self.size) for side in self.stack.shape)
        return np.array([(row, column) for row in rows for column in columns])

    def capacity(self, split: Split) -> int:
        """The most held-out cases, since no pixel serves in two."""
        return len(self.images(split)) * len(self.corners()) // 2 * 2
