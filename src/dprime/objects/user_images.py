"""Backgrounds cut from a user's images."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Literal, Self

import numpy as np
from numpy.typing import NDArray

from dprime.core.arrays import Numbers
from dprime.core.chunks import CHUNK, Split
from dprime.core.settings import Count, Positive, Real
from dprime.core.task import Background
from dprime.core.user_files import stamp
from dprime.errors import DprimeError
from dprime.io.stack import Images, Stack
from dprime.io.stack_file import StackFile
from dprime.io.tissue import Tissue

if TYPE_CHECKING:
    import torch

MIDDLE = 16  # pixels a side about the signal, which must be tissue
MOST_IN_AIR = 0.05  # the share of the cases over which the report warns
SHARES: tuple[Split, ...] = ("test", "train", "validation", "test", "train")  # patients are dealt out in this order


class ImageBackground(Background):
    """Squares that are cut from your own images. Patients are dealt into training, validation and test.

    `images` is the path of a file or a folder, in any format that `open_stack` reads. Validation and test cases are
    squares side by side, each used once. Training cases lie anywhere in the training images.

    Examples:
        >>> import tempfile
        >>> import numpy as np
        >>> import dprime as dp
        >>> path = f"{tempfile.mkdtemp()}/scans.npy"
        >>> np.save(path, np.random.default_rng(0).normal(100, 5, (10, 64, 64)))
        >>> dp.ImageBackground(images=path, size=32).capacity("test")
        16
    """

    kind: Literal["images"] = "images"
    images: StackFile
    images_per_case: Count = 1
    """Images in a row that are of one patient. They stay in one split, and count as one cluster."""
    slope: Positive = 1
    """A background is slope * value + offset."""
    offset: Real = 0
    """See `slope`."""
    in_tissue: bool | None = None
    """Take only squares whose middle shows tissue, and not air. If null, with any system but `blur`."""

    def describe(self) -> str:
        where = ", each centred on tissue" if self.in_tissue else ""
        return f"patches of {self.size} × {self.size} pixels from the authors' own images{where}"

    def caveats(self) -> list[str]:
        if self.in_tissue or (share := 1 - self._shows_tissue.mean()) < MOST_IN_AIR:
            return []
        return [f"In {share:.0%} of the cases the signal lies in air. Set in_tissue to leave those out."]

    def for_system(self, kind: str) -> Self:
        """Under blur, test images must stay those that readers of earlier studies saw."""
        return self if self.in_tissue is not None or kind == "blur" else self.replace(in_tissue=True)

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
        if (count := len(self._usable(split)) // 2 * 2) < 4:
            raise DprimeError(f"{self.stack.name} gives under 4 {split} cases. Add images, or lower 'background.size'.")
        return count

    def draw(self, split: Split, chunk: int, count: int, generator: torch.Generator) -> torch.Tensor:
        import torch

        size = self.size
        if split == "train":
            random = np.random.default_rng(generator.initial_seed())
            # An image is read once for as many windows as it holds.
            each = len(self._corners())
            members = self._members(split)
            members = members[self._shows_tissue[members].any(1)] if self.in_tissue else members
            if not len(members):
                raise DprimeError(f"No training image of {self.stack.name} has a square that is centred on tissue.")
            sources = random.choice(members, -(-CHUNK // each)).repeat(each)[:CHUNK]
            corners = random.integers(np.array(self.stack.shape) - size + 1, size=(CHUNK, 2))
        else:
            sources, corners = self._held_out(split, chunk * CHUNK + np.arange(count))
        windows = np.empty((count, size, size), np.float32)
        for source in np.unique(sources[:count]).tolist():
            (image,) = self.stack.read(source, source + 1)
            cases = np.flatnonzero(sources == source)
            if self.in_tissue and split == "train":  # the drawn corners choose among those that are allowed
                allowed = np.argwhere(self._tissue_corners(image))
                corners[cases] = np.random.default_rng(corners[cases].ravel()).choice(allowed, len(cases))
            for case in cases[cases < count]:
                row, column = corners[case]
                windows[case] = image[row : row + size, column : column + size]
        return torch.from_numpy(self.slope * windows + self.offset)

    def case_ids(self, split: Split, numbers: Numbers) -> Numbers:
        return self._held_out(split, numbers)[0] // self.images_per_case

    def _held_out(self, split: Split, numbers: Numbers) -> tuple[Numbers, Numbers]:
        """Each case's image, and its square's corner."""
        if self.in_tissue:
            numbers = np.take(self._usable(split), numbers, mode="wrap")
        images, places = self._in_turn(split, numbers)
        return images, self._corners()[places]

    def _usable(self, split: Split) -> Numbers:
        """Which of a split's squares are cases."""
        numbers = np.arange(len(self._members(split)) * len(self._corners()))
        return numbers[self._shows_tissue[self._in_turn(split, numbers)]] if self.in_tissue else numbers

    @cached_property
    def _shows_tissue(self) -> NDArray[np.bool_]:
        """For each image, and each of the squares that it holds side by side."""
        corners = tuple(self._corners().T)
        return np.array([self._tissue_corners(image)[corners] for part in self.stack.parts() for image in part])

    def _tissue_corners(self, image: Images) -> NDArray[np.bool_]:
        """Where a square's corner may be, for its middle to be tissue."""
        from scipy.ndimage import minimum_filter

        inside = minimum_filter(self._tissue.within(image[None])[0], min(MIDDLE, self.size // 2))
        return inside[tuple(slice(self.size // 2, side - self.size + self.size // 2 + 1) for side in image.shape)]

    @cached_property
    def _tissue(self) -> Tissue:
        return Tissue(self.stack)

    def _in_turn(self, split: Split, numbers: Numbers) -> tuple[Numbers, Numbers]:
        """Each square's image, and its place among that image's squares."""
        images, corners = self._members(split), self._corners()
        turn, place = np.divmod(numbers, len(corners))
        # Classes alternate, so each image starts one place on: otherwise a class would keep to certain places.
        return images[turn % len(images)], (place + turn * (1 - len(corners) % 2)) % len(corners)

    def _members(self, split: Split) -> Numbers:
        """A split's images, in an order that mixes a case's images with the others', and so with both classes."""
        random, numbers = np.random.default_rng(0), np.arange(len(self.stack))
        turns = random.permutation(len(numbers) // self.images_per_case)[numbers // self.images_per_case]
        return random.permutation(numbers[np.array(SHARES)[turns % len(SHARES)] == split])

    def _corners(self) -> Numbers:
        """Of the squares that an image holds side by side, about its centre."""
        rows, columns = (side % self.size // 2 + self.size * np.arange(side // self.size) for side in self.stack.shape)
        return np.array([(row, column) for row in rows for column in columns])
