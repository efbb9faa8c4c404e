"""One version of a task's images (hr, lr or restored), as observers see it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from dprime.core.chunks import CHUNK, Split, chunks
from dprime.core.devices import Item, Result, ahead, best_device
from dprime.core.geometry import central
from dprime.io.records import Settings
from dprime.io.store import Store
from dprime.restorers.inference import apply_restorer
from dprime.restorers.network import Restorer
from dprime.simulation.simulator import Task
from dprime.training.weights import load_network


@dataclass
class Version:
    task: Task
    resolution: str  # what is measured: hr or lr
    crop: int
    restorer: Restorer | None = None
    store: Store | None = None

    @classmethod
    def open(
        cls, settings: Settings, backgrounds: Sequence[Path], restorer: Path | None = None, images: Path | None = None
    ) -> "Version":
        device = best_device()
        return cls(
            Task(settings["task"], device, backgrounds, settings["repeat"]),
            settings["resolution"],
            settings["crop"],
            load_network(restorer, device) if restorer else None,
            Store(images) if images else None,
        )

    def images(self, objects: Tensor, split: Split, chunk: int, *, size: int, draw: int = 0) -> Tensor:
        """The central `size` pixels. A restorer is run on those and its receptive field alone."""
        restorer, task = self.restorer, self.task
        if restorer is None:
            return task.measure(objects, self.resolution, split, chunk, size=size, draw=draw)
        if (whole := restorer.stored(split, chunk, twins=objects.ndim == 4)) is not None:
            return central(whole, size).to(task.device)
        measured = task.measure(objects, restorer.takes, split, chunk, size=restorer.span(size, task.size), draw=draw)
        return central(apply_restorer(restorer, measured), size)

    def cases(self, split: Split, chunk: int, count: int = CHUNK, *, draw: int = 0) -> Tensor:
        """One chunk of crops, classes alternating: from the store if it has them, and else simulated."""
        as_stored = split != "train" or draw == self.task.repeat == 0
        if self.store and as_stored and chunk * CHUNK + count <= self.store.count(split):
            return torch.from_numpy(self.store.read(split, chunk)[:count]).to(self.task.device)
        # Always a whole chunk, so that a case is the same in a set of any size.
        return self.images(self.task.objects(split, chunk), split, chunk, size=self.crop, draw=draw)[:count]

    def stream(self, split: Split, count: int) -> Iterator[Tensor]:
        """The first `count` cases of a split, a chunk at a time."""
        return self.map(lambda part: self.cases(split, *part), chunks(count))

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """In order, and in several threads where its restorer allows that."""
        is_thread_safe = self.restorer is None or self.restorer.is_thread_safe
        return ahead(function, items, self.task.device) if is_thread_safe else map(function, items)

    def twins(self, chunk: int, count: int = CHUNK) -> Tensor:
        """Training crops under both classes, with the same background and noise: (2, count, crop, crop)."""
        objects = self.task.objects("train", chunk, count, twins=True)
        return self.images(objects, "train", chunk, size=self.crop, draw=-1)
