"""What is to be detected: a signal, in a background, at a known place or anywhere."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, ClassVar

from pydantic import Field

from dprime.core.chunks import Split
from dprime.core.component import Component
from dprime.core.settings import Whole
from dprime.errors import DprimeError

if TYPE_CHECKING:
    from torch import Generator, Tensor

    from dprime.core.arrays import Numbers


class Background(Component):
    """Random images of `size` pixels a side."""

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


class Signal(Component):
    # The observer whose verdict leads, by its name in the settings. Gabor channels suit a signal of any known shape.
    recommended: ClassVar[str] = "cho"

    @abstractmethod
    def insert(self, backgrounds: Tensor, labels: Tensor, generator: Generator) -> Tensor:
        """The backgrounds, (n, size, size), each with the signal of its label: 0 for absent, 1 for present."""


@dataclass(frozen=True)
class Task:
    """Is the signal in this image? It lies at the centre, unless it may be `anywhere` and must be searched for.

    In a search, no signal lies within `margin` pixels of an edge.

    >>> import dprime as dp
    >>> dp.Task(dp.PowerLaw(size=64), dp.Disc(diameter=5, contrast=2)).signal.describe()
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
