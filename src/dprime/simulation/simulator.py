"""A detection task: from backgrounds to the hr and lr images of its cases."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import torch
from torch import Tensor

from dprime.core.chunks import CHUNK, Split, chunks
from dprime.core.geometry import central
from dprime.core.streams import background_stream, stream
from dprime.core.system import Resolution
from dprime.core.task import Objects
from dprime.io.exchange import Part
from dprime.io.store import Store
from dprime.restorers.network import RestorerNetwork
from dprime.simulation.settings import Simulation
from dprime.training.batches import Batch

PATCHES_PER_IMAGE = 4  # in each epoch: simulating an image costs about as much as training on one patch


class Streams:
    """A simulation's random streams."""

    def __init__(self, simulation: Simulation, device: torch.device) -> None:
        self.simulation, self.system = simulation, simulation.system.for_task(simulation.task)
        self.task = replace(simulation.task, signal=simulation.task.signal.on_pixels(self.system.pixel_mm))
        self.seed, self.repeat, self.device = simulation.seed, simulation.repeat, device

    def stream(self, purpose: str, split: Split, chunk: int, device: torch.device | str = "cpu") -> torch.Generator:
        return stream(self.seed, f"{purpose}/{self._repeat(split)}", split, chunk, device=device)

    def noise(
        self, resolution: Resolution, draw: int, split: Split, chunk: int, device: torch.device | str
    ) -> torch.Generator:
        """The measurement and its `native` pixels are what the `lr` images come from, so they have the same noise."""
        return self.stream(f"noise/{'hr' if resolution == 'hr' else 'lr'}/{draw}", split, chunk, device)

    def for_restorers(self) -> Self:
        """The simulator of the objects that restorers are trained on."""
        simulation = self.simulation.for_restorers()
        return self if simulation is self.simulation else type(self)(simulation, self.device)

    def _repeat(self, split: Split) -> int:
        return self.repeat if split == "train" else 0


class Simulator(Streams):
    """Classes alternate, so that every chunk is balanced. Backgrounds are read where `stores` have them."""

    def __init__(self, simulation: Simulation, device: torch.device, stores: Sequence[Path] = ()) -> None:
        super().__init__(simulation, device)
        self.size = self.task.background.size
        self.stored: dict[tuple[Split, int], tuple[Store, int]] = {}
        for store in map(Store, stores):
            for index, _ in chunks(store.count("images")):
                self.stored[store.settings["split"], store.settings["first_chunk"] + index] = store, index

    def backgrounds(self, split: Split, chunk: int, count: int) -> Tensor:
        if not self._repeat(split) and (split, chunk) in self.stored:
            store, index = self.stored[split, chunk]
            return torch.from_numpy(store.read("images", index)[:count]).to(self.device)
        return self.task.background.draw(split, chunk, count, self.background_stream(split, chunk)).to(self.device)

    def background_stream(self, split: Split, chunk: int) -> torch.Generator:
        device = "cpu" if self.simulation.backgrounds_on_cpu else self.device
        return background_stream(self.seed, split, chunk, self._repeat(split), device)

    def objects(
        self, split: Split, chunk: int, count: int = CHUNK, *, twins: bool = False, absent_first: bool = False
    ) -> Objects:
        """Backgrounds with their signals. With `twins`, each under both classes: (2, count, size, size).

        Training twins are absent and then present. Held-out ones are the cases as they are alone, and then their twins,
        unless they are asked for `absent_first` too.
        """
        backgrounds = self.backgrounds(split, chunk, count)

        def with_signal(labels: Tensor) -> Tensor:
            return self.task.signal.insert(backgrounds, labels, self.stream("signal", split, chunk))

        labels = torch.arange(count) % 2
        if not twins:
            return Objects(with_signal(labels), backgrounds, labels, self.task.signal)
        first = torch.zeros_like(labels) if absent_first or split == "train" else labels
        labels = torch.stack([first, 1 - first])
        return Objects(torch.stack([*map(with_signal, labels)]), backgrounds, labels, self.task.signal)

    def measure(
        self,
        objects: Objects,
        resolution: Resolution,
        split: Split,
        chunk: int,
        *,
        size: int,
        draw: int = 0,
        count: int = CHUNK,
    ) -> Tensor:
        """The central `size` pixels of the images, or their whole measurement. Each `draw` has noise of its own.

        Only the first `count` cases are given. Whole objects are measured, so that a case's noise does not depend on
        which restorer or window asks for it.
        """
        # Held-out noise is drawn on the CPU, so that a job on any machine meets the very lr images that were stored.
        device = self.device if split == "train" and not self.simulation.backgrounds_on_cpu else "cpu"
        generator = self.noise(resolution, draw, split, chunk, device)
        images = self.system.image_cases(objects, resolution, generator, count)
        return images if resolution == "measurement" else central(images, size)

    def exported(self, parts: Sequence[Part], scale: int) -> Iterator[tuple[str, Tensor]]:
        """For a restorer that runs elsewhere: each part's name and whole images, on the hr grid."""
        resolution: Resolution = "native" if scale > 1 else "lr"
        for name, split, chunk, count, twin in parts:
            for_mean = split == "train" and twin is not None
            objects = self.objects(split, chunk, count if for_mean else CHUNK, twins=twin is not None)
            images = self.measure(objects, resolution, split, chunk, size=self.size, draw=-1 if for_mean else 0)
            yield name, (images if twin is None else images[twin])[:count]

    def layout(self, split: Split, count: int) -> list[tuple[int, int]]:
        return chunks(count)

    def pairs(
        self, split: Split, chunk: int, count: int, epoch: int, *, restorer: RestorerNetwork, patch: int | None
    ) -> Batch:
        """What the restorer takes, with its receptive field more on each side, and hr. Patches move in each epoch."""
        objects, border = self.objects(split, chunk), restorer.receptive_field
        lr = self.measure(objects, restorer.takes, split, chunk, size=self.size + 2 * border, count=count)
        hr = self.measure(objects, "hr", split, chunk, size=self.size, count=count)
        if patch is None or restorer.takes == "measurement":
            return lr, hr
        patch, image = min(patch, self.size), torch.arange(count).repeat(PATCHES_PER_IMAGE)
        # Corners that fall outside move to the edge. Otherwise edge pixels, the hardest, would hardly be seen.
        generator = self.stream(f"patches/{epoch}", split, chunk)
        y, x = torch.randint(-patch // 2, self.size - patch // 2, (2, len(image)), generator=generator).clamp(
            0, self.size - patch
        )

        if restorer.takes == "native":
            y, x = (corner - corner % self.system.grid for corner in (y, x))

        def cut(images: Tensor, size: int) -> Tensor:
            return images.unfold(1, size, 1).unfold(2, size, 1)[image, y, x]

        return cut(lr, patch + 2 * border), cut(hr, patch)
