"""Backgrounds and signals from a user's functions, which work on NumPy arrays."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dprime.core.chunks import CHUNK, Split
from dprime.core.component import UserCode
from dprime.core.task import Background, Signal

if TYPE_CHECKING:
    from torch import Generator, Tensor


class PythonBackground(UserCode, Background):
    """Backgrounds from a function of yours.

    It is called as `source(count, size, random, **options)`, and returns an array of shape (count, size, size). Draw
    from `random`, a NumPy generator, so that runs repeat.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> def white(count, size, random, sd):
        ...     return random.normal(100, sd, (count, size, size))
        >>> dp.PythonBackground(source=white, size=16, options={"sd": 2}).draw("test", 0, 3, torch.Generator()).shape
        torch.Size([3, 16, 16])
    """

    def draw(self, split: Split, chunk: int, count: int, generator: Generator) -> Tensor:
        from dprime.core.user_calls import call_on_arrays

        # Always a whole chunk, so that a case is the same in a set of any size.
        shape = CHUNK, self.size, self.size
        return call_on_arrays(self, self.loaded, CHUNK, self.size, generator=generator, shape=shape)[:count]


class PythonSignal(UserCode, Signal):
    """A signal from a function of yours.

    It is called as `source(backgrounds, labels, random, **options)`, with arrays of shape (n, size, size) and (n,) and
    a NumPy generator. It returns the backgrounds with each one's signal.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> def brighter(backgrounds, labels, random):
        ...     return backgrounds + labels[:, None, None]
        >>> signal = dp.PythonSignal(source=brighter)
        >>> signal.insert(torch.zeros(2, 4, 4), torch.tensor([0, 1]), torch.Generator()).mean((1, 2)).tolist()
        [0.0, 1.0]
    """

    def insert(self, backgrounds: Tensor, labels: Tensor, generator: Generator) -> Tensor:
        from dprime.core.user_calls import call_on_arrays

        return call_on_arrays(self, self.loaded, backgrounds, labels, generator=generator, shape=backgrounds.shape)
