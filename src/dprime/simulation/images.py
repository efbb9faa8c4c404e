"""One version of a task's images (hr, lr or restored), which are simulated whenever they are read."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Self, TypeVar

import numpy as np
import torch
from torch import Tensor

from dprime.core.chunks import CHUNK, Split, chunks
from dprime.core.devices import ahead
from dprime.core.geometry import central
from dprime.core.image_set import ImageBatch, ImageSet, Item, Result
from dprime.core.system import Resolution
from dprime.errors import DprimeError
from dprime.io.store import Store
from dprime.restorers.inference import apply_restorer
from dprime.restorers.network import RestorerNetwork
from dprime.simulation.simulator import Simulator

Source = TypeVar("Source", bound=Any)


@dataclass(eq=False, repr=False)
class Simulated(ImageSet, Generic[Source]):
    """What the images of a known place and those of a search share."""

    simulator: Source
    resolution: Resolution
    restorer: RestorerNetwork | None = None
    counts: Mapping[Split, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.seed, self.repeat, self.device = self.simulator.seed, self.simulator.repeat, self.simulator.device
        self.notes = self.restorer.notes if self.restorer else ()

    def count(self, split: Split) -> int:
        return self.counts[split]

    def restored(self, model: Any, **wiring: Any) -> Self:
        from dprime.restorers.from_python import for_simulation

        if self.restorer or self.resolution == "hr":
            raise DprimeError("Only lr images are restored, and once. To chain two models, make one function of them.")
        return replace(self, restorer=for_simulation(model, self.simulator, wiring, train=False))

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        is_thread_safe = self.restorer is None or self.restorer.is_thread_safe
        return ahead(function, items, self.device) if is_thread_safe else map(function, items)

    def describe(self) -> list[str]:
        return [*self.simulator.simulation.describe(), self.simulator.system.describe()]


@dataclass(eq=False, repr=False, kw_only=True)
class SimulatedImages(Simulated[Simulator]):
    """The signal is in a known place, and observers see the central `size` pixels."""

    size: int
    twin_count: int = 0
    store: Store | None = None  # which has some of these very images

    def batch(self, split: Split, chunk: int, count: int = CHUNK, *, draw: int = 0) -> ImageBatch:
        numbers = chunk * CHUNK + np.arange(count)
        case_ids = None if split == "train" else self.simulator.task.background.case_ids(split, numbers)
        as_stored = split != "train" or draw == self.repeat == 0
        if self.store and as_stored and numbers[-1] < self.store.count(split):
            images = torch.from_numpy(self.store.read(split, chunk)).to(self.device)
        else:  # always a whole chunk, so that a case is the same in a set of any size
            images = self.images(self.simulator.objects(split, chunk), split, chunk, size=self.size, draw=draw)
        return ImageBatch(images[:count], numbers % 2, case_ids)

    def images(self, objects: Tensor, split: Split, chunk: int, *, size: int, draw: int = 0) -> Tensor:
        """The central `size` pixels. A restorer is run on those and its receptive field alone."""
        restorer, simulator = self.restorer, self.simulator
        if restorer is None:
            return simulator.measure(objects, self.resolution, split, chunk, size=size, draw=draw)
        if (whole := restorer.stored(split, chunk, twins=objects.ndim == 4)) is not None:
            return central(whole, size).to(self.device)
        span = restorer.span(size, simulator.size)
        measured = simulator.measure(objects, restorer.takes, split, chunk, size=span, draw=draw)
        return central(apply_restorer(restorer, measured), size)

    def twins(self) -> Iterator[Tensor]:
        for chunk, count in chunks(self.twin_count):
            objects = self.simulator.objects("train", chunk, count, twins=True)
            yield self.images(objects, "train", chunk, size=self.size, draw=-1)

    def crop(self, size: int) -> Self:
        if not 2 <= size <= self.size:
            raise DprimeError(f"A crop of these images has 2 to {self.size} pixels a side, not {size}.")
        return replace(self, size=size, store=None)

    def describe(self) -> list[str]:
        return [*super().describe(), f"Observers saw the central {self.size} × {self.size} pixels."]
