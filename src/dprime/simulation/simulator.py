"""A detection task: from backgrounds to the hr and lr images of its cases."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from dprime.core.chunks import CHUNK, Split, chunks
from dprime.core.geometry import central
from dprime.core.registry import build
from dprime.core.sampling import aligned_span
from dprime.core.streams import stream
from dprime.io.records import Settings
from dprime.restorers.network import Restorer
from dprime.simulation.backgrounds import Backgrounds
from dprime.systems.blur import ImagingSystem
from dprime.training.batches import Batch

PATCHES_PER_IMAGE = 4  # in each epoch: simulating an image costs about as much as training on one patch


def case_labels(count: int) -> Tensor:
    """Classes alternate, so that every chunk is balanced."""
    return torch.arange(count) % 2


class Streams:
    """A task's random streams. `repeat` picks another training set; validation and test cases are the same for all."""

    def __init__(self, seed: int, device: torch.device, repeat: int) -> None:
        self.seed, self.device, self.repeat = seed, device, repeat

    def stream(self, purpose: str, split: Split, chunk: int, device: torch.device | str = "cpu") -> torch.Generator:
        return stream(self.seed, f"{purpose}/{self._repeat(split)}", split, chunk, device=device)

    def noise(
        self, resolution: str, draw: int, split: Split, chunk: int, device: torch.device | str
    ) -> torch.Generator:
        """`native` images are the `lr` ones before interpolation, so they have the same noise."""
        return self.stream(f"noise/{'hr' if resolution == 'hr' else 'lr'}/{draw}", split, chunk, device)

    def _repeat(self, split: Split) -> int:
        return self.repeat if split == "train" else 0


class Task(Streams):
    def __init__(self, settings: Settings, device: torch.device, stores: Sequence[Path] = (), repeat: int = 0) -> None:
        super().__init__(settings["seed"], device, repeat)
        self.size: int = settings["background"]["size"]
        self.backgrounds = Backgrounds(settings["background"], self.seed, device, stores)
        self.signal = build(settings["signal"])
        self.system = ImagingSystem(**settings["degradation"])

    def objects(self, split: Split, chunk: int, count: int = CHUNK, *, twins: bool = False) -> Tensor:
        """Backgrounds with their signals. With `twins`, each under both classes: (2, count, size, size)."""
        backgrounds = self.backgrounds(split, chunk, count, self._repeat(split))

        def with_signal(labels: Tensor) -> Tensor:
            return self.signal.insert(backgrounds, labels, self.stream("signal", split, chunk))

        if twins:
            return torch.stack([with_signal(torch.full((count,), label)) for label in (0, 1)])
        return with_signal(case_labels(count))

    def measure(
        self, objects: Tensor, resolution: str, split: Split, chunk: int, *, size: int, draw: int = 0
    ) -> Tensor:
        """The central `size` pixels of the `hr`, `lr` or `native` images. Each `draw` has noise of its own."""
        if split == "train":
            # Only what reaches the window is simulated, cut so that it keeps the downsampling grid.
            span = aligned_span(size + 2 * self.system.reach, self.size, self.system.downsampling)
            objects = central(objects, span)
        # Held-out noise is drawn whole and on the CPU: a restorer's job, on any machine and with any
        # window, then meets the very lr images that were stored.
        device = self.device if split == "train" else "cpu"
        generator = self.noise(resolution, draw, split, chunk, device)
        return central(self.system.measure(objects, resolution, generator, twins=objects.ndim == 4), size)

    def layout(self, split: Split, count: int) -> list[tuple[int, int]]:
        return chunks(count)

    def pairs(
        self, split: Split, chunk: int, count: int, epoch: int, *, restorer: Restorer, patch: int | None
    ) -> Batch:
        """What the restorer takes, with its `reach` more on each side, and hr. Patches move in each epoch."""
        objects, reach = self.objects(split, chunk), restorer.reach
        lr = self.measure(objects, restorer.takes, split, chunk, size=self.size + 2 * reach)[:count]
        hr = self.measure(objects, "hr", split, chunk, size=self.size)[:count]
        if patch is None:
            return lr, hr
        image = torch.arange(count).repeat(PATCHES_PER_IMAGE)
        # Corners that fall outside move to the edge. Otherwise edge pixels, the hardest, would hardly be seen.
        generator = self.stream(f"patches/{epoch}", split, chunk)
        y, x = torch.randint(-patch // 2, self.size - patch // 2, (2, len(image)), generator=generator).clamp(
            0, self.size - patch
        )

        if restorer.takes == "native":
            y, x = (corner - corner % self.system.downsampling for corner in (y, x))

        def cut(images: Tensor, size: int) -> Tensor:
            return images.unfold(1, size, 1).unfold(2, size, 1)[image, y, x]

        return cut(lr, patch + 2 * reach), cut(hr, patch)
