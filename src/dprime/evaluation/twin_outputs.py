"""An observer's outputs for twin cases, which are all that its cross-validation needs."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from dprime.core.arrays import Numbers, Values
from dprime.core.scores import Scores
from dprime.statistics.cross_validation import MOST_BLOCKS, cross_validate, hotelling
from dprime.statistics.delong import Placements, placements
from dprime.statistics.roc import Roc
from dprime.statistics.summary import judged

FEWEST_CASES = 500  # with fewer, an observer is better off with a training set of its own
# A user's model is stopped once its verdict is plain, after these shares of the cases. Each look risks this error.
LOOKS, LOOK_ERROR = (0.25, 0.5), 1e-4


def blocks_of(cases: int) -> Numbers:
    """By number alone, so that all versions, and the first cases of each, are split alike."""
    return np.arange(cases) % MOST_BLOCKS


@dataclass(frozen=True)
class TwinOutputs:
    values: Values  # (classes, cases, outputs)
    is_matched: bool  # an output is the product with one block's sum of signals. Otherwise it is a channel's

    @property
    def cases(self) -> int:
        return self.values.shape[1]

    def first(self, cases: int) -> Self:
        return replace(self, values=self.values[:, :cases])

    def cross_validate(self) -> tuple[Placements, Scores]:
        outputs = np.concatenate(self.values)
        labels, blocks = np.repeat([0, 1], self.cases), np.tile(blocks_of(self.cases), 2)
        if outputs.shape[1] == 1:  # a score stands as it is
            found, scores = placements(*self.values[..., 0], twins=True), outputs[:, 0]
        else:
            outputs -= outputs.mean(0)
            train = (lambda flags: flags) if self.is_matched else hotelling(outputs, labels, blocks, None)
            found, scores = cross_validate(outputs, labels, blocks, train, np.random.default_rng(0), twins=True)
        # Rows are in the order of the stores: the cases, whose classes alternate, and then their twins.
        numbers = np.tile(np.arange(self.cases), 2)
        labels = (numbers + labels) % 2
        return found, Scores(labels, scores[labels * self.cases + numbers], numbers, twins=True)

    def save(self, folder: Path, name: str) -> None:
        np.savez(folder / f"{name}.outputs.npz", values=self.values, is_matched=self.is_matched)

    @classmethod
    def load(cls, folder: Path, name: str) -> Self:
        with np.load(folder / f"{name}.outputs.npz") as arrays:
            return cls(arrays["values"], bool(arrays["is_matched"]))


def on_shared_cases(first: TwinOutputs, second: TwinOutputs) -> list[Placements]:
    """Of two versions, one of which may have been stopped early."""
    return [each.first(min(first.cases, second.cases)).cross_validate()[0] for each in (first, second)]


def judged_after_stopping(
    first: TwinOutputs, second: TwinOutputs, margin: float, *, learned: tuple[bool, bool], level: float
) -> dict[str, Any]:
    """As `judged`, where one was stopped early: on the cases that both have, and at the level of that rule."""
    ours, theirs = map(Roc.of, on_shared_cases(first, second))
    return judged(ours, theirs, margin, learned=learned, level=max(level, 1 - LOOK_ERROR))


def anchored(stopped: TwinOutputs, reference: TwinOutputs, reference_auc: float) -> Roc:
    """Of a version that was stopped early: the reference's AUC on all cases, plus the difference on the shared ones.

    The luck of the first cases is much the same for both, and would otherwise show as a difference between them.
    """
    ours, theirs = on_shared_cases(stopped, reference)
    return Roc.of(ours.raised(reference_auc - theirs.auc))
