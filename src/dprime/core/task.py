"""What is to be detected: a signal, in a background, at a known place or anywhere."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple, Self

from pydantic import Field

from dprime.core.chunks import Split
from dprime.core.component import Component
from dprime.core.settings import Whole
from dprime.errors import DprimeError

if TYPE_CHECKING:
    from torch import Generator, Tensor

    from dprime.core.arrays import Numbers


class ExactDisc(NamedTuple):
    """A uniform disc at the centre of the objects' grid, in the object's own units."""

    diameter: float  # in mm
    contrast: float
    place: tuple[float, float]  # in the scanner: mm below its centre, and mm to the right of it


class Background(Component):
    """The base class of all backgrounds: random square images, in which a signal may be hidden.

    For a background of your own, `PythonBackground` is the easiest way.

    Examples:
        >>> import dprime as dp
        >>> isinstance(dp.ClusteredLumpy(size=32), dp.Background)
        True
    """

    is_cheap: ClassVar[bool] = False  # it is drawn faster than it is read, so a run stores none
    size: Whole = Field(default=128, ge=1, le=4096)
    """Width and height of an image in which the signal's place is known, in pixels. A run takes 16 to 512."""

    @abstractmethod
    def draw(self, split: Split, chunk: int, count: int, generator: Generator) -> Tensor:
        """The first `count` images of a chunk, (count, size, size). They do not depend on `count`."""

    def case_ids(self, split: Split, numbers: Numbers) -> Numbers | None:
        """Whose tissue the held-out images with these numbers show. None if every image is independent."""
        return None

    @property
    def has_independent_cases(self) -> bool:
        return type(self).case_ids is Background.case_ids

    def capacity(self, split: Split) -> int | None:
        """The most held-out cases that it can give. None if there is no end to them."""
        return None

    @property
    def distribution(self) -> Literal["known", "gaussian", "lumps"] | None:
        """What an ideal observer can be told of it.

        A `known` one is the same in every case. A `gaussian` one has a `mean` and a `spectrum`, and is periodic.
        """
        return None

    @property
    def body(self) -> float | None:
        """The diameter in mm of the disc of water that it shows a part of, if it is such a phantom."""
        return None

    def for_system(self, kind: str) -> Self:
        """With any settings filled in that depend on the kind of system."""
        return self

    def for_restorers(self) -> Background | None:
        """Other objects for restorers to learn from, if they would learn these by heart."""
        return None


class Signal(Component):
    # The observer whose verdict leads, by its name in the settings. Gabor channels suit a signal of any known shape.
    """The base class of all signals: what tells an image of class 1 from one of class 0.

    For a signal of your own, `PythonSignal` is the easiest way.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> disc = dp.Disc(diameter=3, contrast=2)
        >>> images = disc.insert(torch.zeros(2, 8, 8), torch.tensor([0, 1]), torch.Generator())
        >>> images[:, 4, 4].tolist()
        [0.0, 2.0]
    """

    recommended: ClassVar[str] = "cho"
    is_known: ClassVar[bool] = False  # each class adds one fixed image to any background

    @abstractmethod
    def insert(self, backgrounds: Tensor, labels: Tensor, generator: Generator) -> Tensor:
        """The backgrounds, (n, size, size), each with the signal of its label: 0 for absent, 1 for present."""

    @property
    def exact_disc(self) -> ExactDisc | None:
        """If it is one, a system may measure it from its formula instead of its pixels."""
        return None

    def on_pixels(self, pixel: float | None) -> Self:
        """As it is drawn on a system's pixels, of this size in mm if the system states one."""
        return self


class NoSignal(Signal):
    """For objects that only restorers learn from."""

    kind: Literal["none"] = "none"

    def insert(self, backgrounds: Tensor, labels: Tensor, generator: Generator) -> Tensor:
        return backgrounds


@dataclass(frozen=True)
class Task:
    """What an observer is asked: is this signal in this background?

    Args:
        background: What fills each image, such as `ClusteredLumpy()`.
        signal: What is added to the images of class 1, such as `Disc(diameter=5)`.
        anywhere: If true, the signal may lie anywhere and must be searched for. Otherwise it lies at the centre.
        margin: In a search, no signal lies within this many pixels of an edge.

    Examples:
        >>> import dprime as dp
        >>> task = dp.Task(dp.PowerLaw(size=64), dp.Disc(diameter=5, contrast=2))
        >>> task.signal.describe()
        'a disc of diameter 5 pixels and contrast 2'
    """

    background: Background
    signal: Signal
    _: KW_ONLY
    anywhere: bool = False
    margin: int = 12

    def __post_init__(self) -> None:
        if not isinstance(self.background, Background) or not isinstance(self.signal, Signal):
            given = " and ".join(type(each).__name__ for each in (self.background, self.signal))
            raise DprimeError(f"A task takes a background and then a signal, not {given}.")


class Objects(NamedTuple):
    """A batch of a task's objects, with what they were made of. Twins add a first axis of 2 to all but backgrounds."""

    images: Tensor  # (n, size, size): the backgrounds with their signals
    backgrounds: Tensor
    labels: Tensor
    signal: Signal

    @classmethod
    def of(cls, images: Tensor) -> Objects:
        """Images of which nothing more is known. Of twins, the first counts as the background."""
        return cls(images, images[0] if images.ndim == 4 else images, images.new_zeros(images.shape[:-2]), NoSignal())

    def first(self, count: int) -> Objects:
        return Objects(self.images[..., :count, :, :], self.backgrounds[:count], self.labels[..., :count], self.signal)
