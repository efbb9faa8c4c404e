"""Backgrounds cut from a user's images."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from dprime.core.arrays import Numbers
from dprime.core.chunks import CHUNK, Split
from dprime.core.settings import Count, Positive, Real
from dprime.core.task import Background
from dprime.core.user_files import stamp
from dprime.errors import DprimeError
from dprime.io.stack import Stack
from dprime.io.stack_file import StackFile

if TYPE_CHECKING:
    import torch

SHARES: tuple[Split, ...] = ("test", "train", "validation", "test", "train")  # patients are dealt out in this order


class ImageBackground(Background):
    """Squares from a user's `images`, a path. Patients are dealt into training, validation and test.

    Held-out cases are squares side by side, each used once. Training cases lie anywhere in the training images.
    """

    kind: Literal["images"] = "images"
    images: StackFile
    images_per_case: Count = 1
    """Images in a row that are of one patient. They stay in one split, and count as one cluster."""
    slope: Positive = 1
    """A background is slope * value + offset."""
    offset: Real = 0
    """See `slope`."""

    def describe(self) -> str:
        return f"patches of {self.size} × {self.size} pixels from the authors' own images"

    def file_hashes(self) -> list[str]:
        return [stamp(self.images.files())]

    @cached_property
    def stack(self) -> Stack:
        # A signal is inserted later, so a background needs no orientation, and test images stay those that readers saw.
        stack = self.images.open(orient=False)
        if min(stack.shape) < self.size:
            raise DprimeError(f"{stack.name} has images of {stack.shape}, under the backgrounds' size of {self.size}.")
        if len(stack) % self.images_per_case or len(stack) < 10 * self.images_per_case:
            raise DprimeError(
                f"{stack.name} has {len(stack)} images. Backgrounds need 10 whole cases or more, of "
                f"{self.images_per_case} each, to split into training, validation and test."
            )
        return stack

    def capacity(self, split: Split) -> int:
        """No pixel serves in two held-out cases."""
        if (count := len(self._members(split)) * len(self._corners()) // 2 * 2) < 4:
            raise DprimeError(f"{self.stack.name} gives under 4 {split} cases. Add images, or lower 'background.size'.")
        return count

    def draw(self, split: Split, chunk: int, count: int, generator: torch.Generator) -> torch.Tensor:
        import torch

        size = self.size
        if split == "train":
            random = np.random.default_rng(generator.initial_seed())
            # An image is read once for as many windows as it holds.
            each = len(self._corners())
            sources = random.choice(self._members(split), -(-CHUNK // each)).repeat(each)[:CHUNK]
            corners = random.integers(np.array(self.stack.shape) - size + 1, size=(CHUNK, 2))
        else:
            sources, corners = self._held_out(split, chunk * CHUNK + np.arange(count))
        windows = np.empty((count, size, size), np.float32)
        for source in np.unique(sources[:count]):
            (image,) = self.stack.read(source, source + 1)
            for case in np.flatnonzero(sources[:count] == source):
                row, column = corners[case]
                windows[case] = image[row : row + size, column : column + size]
        return torch.from_numpy(self.slope * windows + self.offset)

    def case_ids(self, split: Split, numbers: Numbers) -> Numbers:
        return self._held_out(split, numbers)[0] // self.images_per_case

    def _held_out(self, split: Split, numbers: Numbers) -> tuple[Numbers, Numbers]:
        images, corners = self._members(split), self._corners()
        turn, place = np.divmod(numbers, len(corners))
        # Classes alternate, so each image starts one place on: otherwise a class would keep to certain places.
        return images[turn % len(images)], corners[(place + turn * (1 - len(corners) % 2)) % len(corners)]

    def _members(self, split: Split) -> Numbers:
        """A split's images, in an order that mixes a case's images with the others', and so with both classes."""
        random, numbers = np.random.default_rng(0), np.arange(len(self.stack))
        turns = random.permutation(len(numbers) // self.images_per_case)[numbers // self.images_per_case]
        return random.permutation(numbers[np.array(SHARES)[turns % len(SHARES)] == split])

    def _corners(self) -> Numbers:
        """Of the squares that an image holds side by side, about its centre."""
        rows, columns = (side % self.size // 2 + self.size * np.arange(side // self.size) for side in self.stack.shape)
        return np.array([(row, column) for row in rows for column in columns])
