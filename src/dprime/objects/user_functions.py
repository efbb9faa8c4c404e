"""Backgrounds and signals from a user's own functions, which work on NumPy arrays."""

from threading import Lock
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dprime.core.chunks import CHUNK, Split
from dprime.core.devices import turn_off_tf32
from dprime.core.plugins import load
from dprime.errors import DprimeError

_ONE_AT_A_TIME = Lock()  # chunks are drawn in several threads, and a function may keep something between its lines


class OwnFunction:
    def __init__(self, *, source: str, options: dict[str, Any]) -> None:
        self.source, self.function, self.options = source, load(source), options

    def call(self, *arguments: Any, generator: torch.Generator, shape: tuple[int, ...]) -> Tensor:
        random = np.random.default_rng(generator.initial_seed())
        with _ONE_AT_A_TIME:
            images = torch.from_numpy(np.array(self.function(*arguments, random, **self.options), np.float32))
            turn_off_tf32()
        if images.shape != shape:
            raise DprimeError(f"{self.source} must give an array of {shape}, not of {tuple(images.shape)}.")
        if not images.isfinite().all():
            raise DprimeError(f"{self.source} gives NaN or infinite values.")
        return images


class OwnBackground(OwnFunction):
    """`function(count, size, random, **options)` gives (count, size, size)."""

    def __init__(self, *, size: int, **function: Any) -> None:
        super().__init__(**function)
        self.size = size

    def draw(self, split: Split, chunk: int, count: int, generator: torch.Generator) -> Tensor:
        # Always a whole chunk, so that a case is the same in a set of any size.
        return self.call(CHUNK, self.size, generator=generator, shape=(CHUNK, self.size, self.size))[:count]


class OwnSignal(OwnFunction):
    """`function(backgrounds, labels, random, **options)` gives the backgrounds with each class's signal."""

    def insert(self, backgrounds: Tensor, labels: Tensor, generator: torch.Generator) -> Tensor:
        arrays = backgrounds.cpu().numpy().copy(), labels.numpy().copy()  # it may write into them
        return self.call(*arrays, generator=generator, shape=tuple(backgrounds.shape)).to(backgrounds.device)
