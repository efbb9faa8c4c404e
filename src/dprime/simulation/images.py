"""One version of a task's images (hr, lr or restored), which are simulated whenever they are read."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from dprime.core.chunks import CHUNK, Split, chunks
from dprime.core.devices import ahead
from dprime.core.geometry import central
from dprime.core.image_set import ImageBatch, ImageSet
from dprime.core.system import Resolution
from dprime.errors import DprimeError
from dprime.restorers.network import RestorerNetwork
from dprime.simulation.kept import KeptImages
from dprime.simulation.simulator import Simulator
from dprime.simulation.stored import StoredImages, batch_of

MSE_CASES = 50


@dataclass(eq=False, repr=False)
class Simulated[Source: Any](ImageSet):
    """What the images of a known place and those of a search share."""

    simulator: Source
    resolution: Resolution
    restorer: RestorerNetwork | None = None
    counts: Mapping[Split, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        system = self.simulator.system
        self.seed, self.repeat, self.device = self.simulator.seed, self.simulator.repeat, self.simulator.device
        self.restorer, self.pixel = self.restorer and self.restorer.for_system(system), system.pixel_mm
        self.notes = self.restorer.notes if self.restorer else ()
        self.is_simulated = self.is_unlimited = True
        task = self.simulator.task
        self.recommended = "cho" if task.anywhere else task.signal.recommended
        self.has_independent_cases = task.background.has_independent_cases

    @property
    def is_restored_by_user(self) -> bool:
        return self.restorer is not None and self.restorer.is_users

    def count(self, split: Split) -> int:
        return self.counts[split]

    def restored(self, model: Any, **wiring: Any) -> Self:
        from dprime.restorers.from_python import for_simulation

        if self.restorer or self.resolution == "hr":
            raise DprimeError("Only lr images are restored, and once. To chain two models, make one function of them.")
        return replace(self, restorer=for_simulation(model, self.simulator.for_restorers(), wiring, train=False))

    def map[Item, Result](self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        is_thread_safe = self.restorer is None or self.restorer.is_thread_safe
        return ahead(function, items, self.device) if is_thread_safe else map(function, items)

    def describe(self) -> list[str]:
        return [*self.simulator.simulation.describe(), self.simulator.system.describe()]


@dataclass(eq=False, repr=False, kw_only=True)
class SimulatedImages(Simulated[Simulator]):
    """The signal is in a known place, and observers see the central `size` pixels."""

    size: int
    twin_count: int = 0
    has_twin_cases: bool = False
    store: StoredImages | None = None  # which has some of these very images
    kept: KeptImages | None = None  # the lr images, if other versions start from them too

    @property
    def starts_from(self) -> Resolution:
        return self.restorer.takes if self.restorer else self.resolution

    def batch(self, split: Split, chunk: int, count: int = CHUNK, *, draw: int = 0) -> ImageBatch:
        as_stored = split != "train" or draw == self.repeat == 0
        if self.store and as_stored and chunk * CHUNK + count <= self.store.cases(split):
            return self.store.batch(split, chunk, count)
        return self.labelled(self._finished_twins(self.measured(split, chunk, count, draw=draw)), split, chunk)

    def measured(self, split: Split, chunk: int, count: int = CHUNK, *, draw: int = 0) -> Tensor:
        """A chunk's whole images, or what its restorer takes, as (1, n, ...) or, with twins, (2, n, ...).

        They are the first `count` of a whole chunk's draws, so that a case is the same in a set of any size.
        """
        twins = self.has_twin_cases and split != "train"
        images = self._given(split, chunk, count, drawn=CHUNK, twins=twins, draw=draw)
        return images if twins else images[None]

    @torch.no_grad()
    def finished(self, measured: Tensor, size: int | None = None) -> Tensor:
        """The pixels that observers see, or the central `size`, of some measured cases after any restorer."""
        size = size or self.size
        if not len(measured):
            return measured.new_empty(0, size, size)
        return self.restorer.restore_centre(measured, size) if self.restorer else central(measured, size)

    def _finished_twins(self, measured: Tensor) -> Tensor:
        return self.finished(measured.flatten(0, 1)).unflatten(0, measured.shape[:2])

    def labelled(self, images: Tensor, split: Split, chunk: int) -> ImageBatch:
        """Of a chunk's first cases and any twins of theirs, as `measured` arranges them."""
        numbers, twins = chunk * CHUNK + np.arange(images.shape[1]), len(images) == 2
        case_ids = None if split == "train" else self.simulator.task.background.case_ids(split, numbers)
        return batch_of(images, numbers, case_ids, twins=twins)

    def measurements(self, split: Split, chunk: int, count: int = CHUNK) -> ImageBatch:
        """The batch with the measurement behind each image in its place."""
        twins = self.has_twin_cases and split != "train"
        objects = self.simulator.objects(split, chunk, twins=twins)
        measured = self.simulator.measure(objects, "measurement", split, chunk, size=self.size, count=count)
        return self.labelled(measured if twins else measured[None], split, chunk)

    def twins(self) -> Iterator[Tensor]:
        for chunk, count in chunks(self.twin_count):
            yield self._finished_twins(self._given("train", chunk, count, drawn=count, twins=True, draw=-1))

    def _given(self, split: Split, chunk: int, count: int, *, drawn: int, twins: bool, draw: int) -> Tensor:
        restorer, simulator = self.restorer, self.simulator
        if restorer and (elsewhere := restorer.stored(split, chunk, twins=twins)) is not None:
            return elsewhere[..., :count, :, :].to(self.device)

        def simulate() -> Tensor:
            objects = simulator.objects(split, chunk, drawn, twins=twins)
            return simulator.measure(
                objects, self.starts_from, split, chunk, size=simulator.size, draw=draw, count=count
            )

        if self.kept and self.starts_from == "lr":
            return self.kept.get((split, chunk, count, drawn, twins, draw), simulate)
        return simulate()

    def mse(self) -> float | None:
        if self.resolution == "hr":
            return None
        count = min(MSE_CASES, self.layout("test")[0][1])
        alone = replace(self, has_twin_cases=False, store=None)
        ours, reference = (
            each.batch("test", 0, count) for each in (alone, replace(alone, resolution="hr", restorer=None))
        )
        return float((ours.images - reference.images).square().mean())

    def crop(self, size: int) -> Self:
        if not 2 <= size <= self.size:
            raise DprimeError(f"A crop of these images has 2 to {self.size} pixels a side, not {size}.")
        return replace(self, size=size, store=None)

    def describe(self) -> list[str]:
        return [*super().describe(), f"Observers saw the central {self.size} × {self.size} pixels."]


def by_simulator[Name](
    sets: Mapping[Name, ImageSet], is_wanted: Callable[[SimulatedImages], bool]
) -> list[dict[Name, SimulatedImages]]:
    """The wanted ones of the simulated sets, in groups that show the same measurements."""
    groups: dict[Simulator, dict[Name, SimulatedImages]] = defaultdict(dict)
    for name, images in sets.items():
        if isinstance(images, SimulatedImages) and is_wanted(images):
            groups[images.simulator][name] = images
    return list(groups.values())


def simulated_once[Name](sets: Mapping[Name, ImageSet]) -> dict[Name, ImageSet]:
    """The same sets, of which those that start from the same lr images now share them. A GPU is faster than a disk."""
    result = dict(sets)
    for members in by_simulator(sets, lambda images: images.starts_from == "lr" and images.device.type == "cpu"):
        if len(members) > 1:
            kept = KeptImages()
            result |= {name: replace(images, kept=kept) for name, images in members.items()}
    return result
