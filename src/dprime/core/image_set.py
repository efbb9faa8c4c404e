"""Labelled images, in splits for training, validation and test, which come a chunk at a time."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from dprime.core.chunks import CHUNK, Split, chunks

if TYPE_CHECKING:
    from torch import Tensor

    from dprime.core.arrays import Numbers


class ImageBatch(NamedTuple):
    images: Tensor  # (n, height, width)
    labels: Numbers  # 0 for absent, 1 for present
    case_ids: Numbers | None = None  # images that share one are not independent
    locations: Numbers | None = None  # in a search: the row and column of each present image's signal
    twins: bool = False  # the second half of the images are the cases of the first half again, under the other class


class ImageSet(ABC):
    """One version of a task's images, with their labels, in three splits: `train`, `validation` and `test`.

    It comes from `simulate`, `open_images` or `open_store`. Images are read a batch at a time, so a set may be larger
    than the memory.

    Examples:
        >>> import dprime as dp
        >>> task = dp.Task(dp.PowerLaw(size=32), dp.Disc(diameter=5))
        >>> images = dp.simulate(task, dp.ImagingSystem(blur_sd=1, sigma_p=0, sigma_g=2), test_images=100)
        >>> batch = next(images.crop(16).batches("test"))
        >>> batch.images.shape, batch.labels[:4].tolist()
        (torch.Size([100, 16, 16]), [0, 1, 0, 1])
    """

    seed: int = 0  # from which whatever is trained on it draws
    repeat: int = 0  # which of several independent training sets it has
    pixel: float | None = None  # in mm, if it is known
    notes: Sequence[str] = ()  # what must be known to read results on it rightly
    is_simulated = False  # so the classes of its training images alternate
    twin_count = 0  # how many pairs `twins` gives
    has_twin_cases = False  # each validation and test case comes under both classes, with one background and noise
    has_independent_cases = True  # no two held-out cases show the same tissue
    is_unlimited = False  # it can simulate training images past its count, for further trainings
    recommended = "cho"  # the observer that suits its task

    @abstractmethod
    def count(self, split: Split) -> int:
        """How many images the split `train`, `validation` or `test` has, of both classes together."""

    @abstractmethod
    def batch(self, split: Split, chunk: int, count: int = CHUNK, *, draw: int = 0) -> ImageBatch:
        """The first `count` cases of a chunk, and any twins of theirs. Each `draw` has new noise, if that can be."""

    @abstractmethod
    def restored(self, model: Any, **wiring: Any) -> ImageSet:
        """The same cases after restoration.

        Output that is shifted or has other grey levels gets a warning, and clipped output is refused.

        Args:
            model: A `torch.nn.Module` or a function, from a tensor of shape (n, 1, height, width) to another. It runs
                in evaluation mode, and is left as it was. It may also be a `Restorer`, or what `train_restorer` or
                `load_restorer` returns.
            **wiring: What your model expects, as in its [settings](own-models.md#what-your-model-is-given): `scale`,
                `channels`, `layout`, `range`, `window`, `noise_sd`, `tile`, `overlap`, `takes` and `allow`.
        """

    @abstractmethod
    def crop(self, size: int) -> ImageSet:
        """The central `size` x `size` pixels of the same cases."""

    def batches(self, split: Split = "test", count: int | None = None) -> Iterator[ImageBatch]:
        """The first `count` images of a `split`, or all of them, in batches.

        A batch has `images`, a float32 tensor of shape (n, height, width), and `labels`, an array of 0 and 1. Where
        they apply, it also has `case_ids` and the signals' `locations`.
        """
        return self.map(lambda part: self.batch(split, *part), self.layout(split, count))

    def layout(self, split: Split, count: int | None = None) -> list[tuple[int, int]]:
        """The number of each chunk among those images, and how many cases it has."""
        images = min(self.count(split), count or self.count(split))
        return chunks(images // 2 if self.has_twin_cases and split != "train" else images)

    def twins(self) -> Iterator[Tensor]:
        """Batches of training images under both classes, with the same background and noise.

        Each is a tensor of shape (2, n, height, width), with class 0 first. Only simulated sets have any.
        """
        return iter(())

    def map[Item, Result](self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Call a function that reads these images on each item, in order. Some sets do so in several threads."""
        return map(function, items)

    @property
    def is_restored_by_user(self) -> bool:
        """Whether its images come through a user's model, which makes them dear."""
        return False

    def mse(self) -> float | None:
        """From the reference images, on a few test cases. It is None for a set that has no such reference."""
        return None

    def describe(self) -> list[str]:
        """Sentences for a methods paragraph, on where the images come from."""
        return []
