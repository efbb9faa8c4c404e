"""Backgrounds and signals from a user's functions, which work on NumPy arrays."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dprime.core.chunks import CHUNK, Split
from dprime.core.component import UserCode
from dprime.core.task import Background, Signal

if TYPE_CHECKING:
    from torch import Generator, Tensor


class PythonBackground(UserCode, Background):
    """`source(count, size, random, **options)` gives an array of (count, size, size)."""

    def draw(self, split: Split, chunk: int, count: int, generator: Generator) -> Tensor:
        from dprime.core.user_calls import call_on_arrays

        # Always a whole chunk, so that a case is the same in a set of any size.
        shape = CHUNK, self.size, self.size
        return call_on_arrays(self, self.loaded, CHUNK, self.size, generator=generator, shape=shape)[:count]


class PythonSignal(UserCode, Signal):
    """`source(backgrounds, labels, random, **options)` gives the backgrounds with each class's signal."""

    def insert(self, backgrounds: Tensor, labels: Tensor, generator: Generator) -> Tensor:
        from dprime.core.user_calls import call_on_arrays

        return call_on_arrays(self, self.loaded, backgrounds, labels, generator=generator, shape=backgrounds.shape)
