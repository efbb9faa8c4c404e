"""A user's images as an image set, split by case."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from dprime.core.arrays import Numbers
from dprime.core.chunks import CHUNK, Split
from dprime.core.image_set import ImageBatch, ImageSet
from dprime.errors import DprimeError
from dprime.evaluation.cases import Cases, stream
from dprime.evaluation.models import on_disk, restoring
from dprime.evaluation.regions import Region, Window
from dprime.io.stack import Images
from dprime.statistics.cross_validation import FOLDS, deal_folds


@dataclass(eq=False, repr=False)
class FileImages(ImageSet):
    """Of five folds, one is for the test, one for validation, and the rest for training."""

    window: Window
    cases: Cases
    seed: int = 0
    fold: int = 0  # the one that is tested

    def __post_init__(self) -> None:
        self.pixel, self.notes = self.window.version.stacks[0].pixel, self.window.version.notes

    def count(self, split: Split) -> int:
        return len(self.numbers[split])

    def batch(self, split: Split, chunk: int, count: int = CHUNK, *, draw: int = 0) -> ImageBatch:
        import torch

        numbers = self.numbers[split][chunk * CHUNK :][:count]
        return ImageBatch(
            torch.from_numpy(self.regions[numbers]), self.cases.labels[numbers], self.cases.clusters[numbers]
        )

    def restored(self, model: Any, **wiring: Any) -> Self:
        version = self.window.version
        restored = restoring(model, version, version.name, **wiring)(version)
        zoom = restored.shape[0] / version.shape[0]
        size = self.size and round(self.size * zoom)
        return replace(self, window=Window(Region(size=size), restored, restored))

    def crop(self, size: int) -> Self:
        return replace(self, window=Window(Region(size=size), self.window.version, self.window.version))

    @property
    def size(self) -> int | None:
        """That of its crop, if it has one."""
        return None if self.window.view.shape == self.window.version.shape else self.window.view.shape[0]

    @cached_property
    def regions(self) -> Images:
        """All of them, absent ones first. Training reads them many times, and in any order."""
        parts = (part for label in (0, 1) for part in self.window.parts(label))
        return on_disk(part.reshape(-1, *self.window.view.shape) for part in parts)

    @cached_property
    def numbers(self) -> Mapping[Split, Numbers]:
        """Of each split's regions, in an order that mixes the classes."""
        cases, random = self.cases, stream(self.seed, "folds")
        if cases.least(cases.blocks) < FOLDS:
            raise DprimeError(f"To be split for training, {self.window.version.name} needs {FOLDS} cases a class.")
        fold_of, trainable = deal_folds(cases.labels, cases.blocks, random, cases.gap)
        is_next = fold_of == (self.fold + 2) % FOLDS  # not a neighbour of the tested fold, where folds are runs
        members: dict[Split, Any] = {
            "train": trainable[self.fold] & ~is_next,
            "validation": trainable[self.fold] & is_next,
            "test": fold_of == self.fold,
        }
        found = {split: random.permutation(np.flatnonzero(among[cases.blocks])) for split, among in members.items()}
        for split, numbers in found.items():
            if np.bincount(cases.labels[numbers], minlength=2).min() < 2:
                raise DprimeError(f"{self.window.version.name} has too few cases to give 2 of each class to {split}.")
        return found
