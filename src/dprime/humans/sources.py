"""Where a reader study's images come from: one version of a test set, and what its readers are asked."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dprime.core.chunks import Split
from dprime.humans.study import Case
from dprime.io.store import Store
from dprime.objects.kinds import SIGNALS

Picture = NDArray[np.floating[Any]]


@dataclass
class Briefing:
    question: str = "Is the signal there?"
    classes: tuple[str, str] = ("no signal", "the signal")  # what an image of each label holds
    signals: dict[str, Picture] = field(default_factory=dict)  # alone, by caption
    localise: bool = False
    pixels_per_degree: float | None = None  # that the model observers assume


class Source(ABC):
    @abstractmethod
    def cases(self, split: Split, enough: int) -> list[Case]:
        """All that there are, or at least `enough` where they are drawn on demand."""

    @abstractmethod
    def images(self, split: Split, numbers: Sequence[int]) -> Iterator[tuple[Picture, Picture]]:
        """Of cases in rising order: the image, and the pixels of it that are searched."""

    def briefing(self) -> Briefing:
        return Briefing()

    def is_as_scored(self) -> bool:
        """Whether this machine gives the images that the model observers saw."""
        return True


class StoredSource(Source):
    """The crops of a detection task."""

    def __init__(self, folder: Path) -> None:
        self.store = Store(folder)

    def cases(self, split: Split, enough: int) -> list[Case]:
        if not self.store.count(split):
            return []
        labels = self.store.read(f"{split}_labels")
        groups = self.store.read(f"{split}_cases") if self.store.count(f"{split}_cases") else range(len(labels))
        return [Case(split, number, int(label), int(groups[number])) for number, label in enumerate(labels)]

    def images(self, split: Split, numbers: Sequence[int]) -> Iterator[tuple[Picture, Picture]]:
        size = len(self.store.read(split, 0)) if numbers else 1
        for chunk, within in groupby(numbers, lambda number: number // size):
            images = self.store.read(split, chunk)
            yield from ((images[number % size],) * 2 for number in within)

    def briefing(self) -> Briefing:
        import torch

        signal = SIGNALS.parse(self.store.settings["task"]["signal"])
        flat = torch.ones(2, *self.store.read("test", 0).shape[1:])
        absent, present = signal.insert(flat, torch.arange(2), torch.Generator().manual_seed(0)).numpy()
        if signal.kind == "rayleigh":
            signals = {"Two points": absent, "A line": present}
            return Briefing("Is it a line at the centre, not two points?", ("two points", "a line"), signals)
        if signal.kind != "calcifications":
            return Briefing(signals={"The signal": present - absent})
        signals = {"One cluster. Others differ in shape and angle": present}
        return Briefing("Is there a cluster of calcifications?", ("no cluster", "a cluster"), signals)
