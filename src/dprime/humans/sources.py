"""Where a reader study's images come from: one version of a test set, and what its readers are asked."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dprime.core.chunks import CHUNK, Split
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

    def has(self, cases: Sequence[Case]) -> bool:
        """Whether these test cases, which another source may have chosen, are among its own."""
        own = self.cases("test", max(case.number for case in cases) + 1)
        return {*map(repr, cases)} <= {*map(repr, own)}

    def briefing(self) -> Briefing:
        return Briefing()

    def is_as_scored(self) -> bool:
        """Whether this machine gives the images that the model observers saw."""
        return True


class StoredSource(Source):
    """The crops of a detection task, without their twins: people must see independent cases.

    `simulate` gives a chunk that the store lacks, of validation cases, or of test cases that readers once saw.
    """

    def __init__(self, folder: Path, simulate: Callable[[Split, int], Picture] | None = None) -> None:
        self.store, self.simulate = Store(folder), simulate

    def cases(self, split: Split, enough: int) -> list[Case]:
        if self.store.count(f"{split}_cases"):  # a user's backgrounds, which are all stored
            groups = self.store.read(f"{split}_cases").astype(int).tolist()
        else:
            groups = range(self.store.count(split) or (enough if self.simulate else 0))
        return [Case(split, number, number % 2, group) for number, group in enumerate(groups)]

    def has(self, cases: Sequence[Case]) -> bool:
        """Any case can be simulated. Its image will show whether it is the same."""
        return bool(self.simulate) or super().has(cases)

    def images(self, split: Split, numbers: Sequence[int]) -> Iterator[tuple[Picture, Picture]]:
        for chunk, within in groupby(numbers, lambda number: number // CHUNK):
            wanted = list(within)
            is_stored = wanted[-1] < self.store.count(split)
            images = self.simulate(split, chunk) if self.simulate and not is_stored else self.store.read(split, chunk)
            yield from ((images[number % CHUNK],) * 2 for number in wanted)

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
