"""Proportion correct, and the amplitude at which an observer reaches a given one."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from dprime.core.arrays import Values
from dprime.core.scores import Scores
from dprime.statistics.comparison import Change
from dprime.statistics.normal import critical_z
from dprime.statistics.rates import wilson
from dprime.statistics.spread import Spread, widened

RESAMPLES = 1000
GROUPS_AT_ONCE = 250  # so that memory does not grow with the cases


@dataclass
class Trials:
    """A row for each case, and a column for each gain: the lesion's amplitude over its reference."""

    gains: Values
    labels: NDArray[np.int64]
    scores: Values
    hits: NDArray[np.bool_]  # the observer pointed at the lesion
    groups: NDArray[np.int64]  # cases of one group are resampled together
    numbers: NDArray[np.int64]  # each case's chunk, and its place there

    def joined(self, *others: "Trials") -> "Trials":
        """With the same cases at other gains, in order of gain."""
        gains, scores, hits = (
            np.concatenate([getattr(each, name) for each in (self, *others)], -1)
            for name in ("gains", "scores", "hits")
        )
        order = np.unique(gains, return_index=True)[1]
        return replace(self, gains=gains[order], scores=scores[:, order], hits=hits[:, order])

    def at(self, column: int) -> Scores:
        """At one of the gains."""
        return Scores(self.labels, self.scores[:, column], self.groups, self.hits[:, column])

    @property
    def reference(self) -> int:
        """The column of gain 1."""
        return int(np.flatnonzero(self.gains == 1)[0])


def best_pc(trials: Trials) -> tuple[Values, Values]:
    """At each gain, the highest proportion correct that any threshold gives on these cases, and that threshold."""
    pcs, thresholds = [], []
    for scores in trials.scores.T:
        values, ranks = np.unique(scores, return_inverse=True)
        absent, present = (
            np.bincount(ranks, trials.labels == label).cumsum() / (trials.labels == label).sum() for label in (0, 1)
        )
        best = int((absent - present).argmax())
        pcs.append((1 + absent[best] - present[best]) / 2)
        thresholds.append(values[best : best + 2].mean())  # midway to the next score
    return np.array(pcs), np.array(thresholds)


def proportion_correct(trials: Trials, thresholds: Values) -> Values:
    """The mean of the hit rate and the correct rejection rate, at each gain."""
    correct = (trials.scores > thresholds) == trials.labels[:, None]
    return (correct[trials.labels == 0].mean(0) + correct[trials.labels == 1].mean(0)) / 2


def resampled_pc(trials: Trials, thresholds: Values) -> Values:
    """A Poisson bootstrap over groups. A group's weights depend on its number alone, so observers are paired."""
    random, correct = np.random.default_rng(0), (trials.scores > thresholds) == trials.labels[:, None]
    # For each class: its correct cases at each gain, and last, all its cases.
    sums = np.zeros((2, RESAMPLES, len(thresholds) + 1), np.float32)
    counted = np.column_stack([correct, np.ones(len(correct))]).astype(np.float32)
    for first in range(0, trials.groups.max() + 1, GROUPS_AT_ONCE):
        weights = random.poisson(1, (GROUPS_AT_ONCE, RESAMPLES)).astype(np.float32)
        for label in (0, 1):
            among = (trials.labels == label) & (trials.groups >= first) & (trials.groups < first + GROUPS_AT_ONCE)
            sums[label] += weights[trials.groups[among] - first].T @ counted[among]
    with np.errstate(invalid="ignore"):  # a resample of a very small set may lack a class
        return np.asarray((sums[..., :-1] / sums[..., -1:]).mean(0), np.float64)


def pc_interval(pc: float, resamples: Values, labels: NDArray[np.int64]) -> tuple[float, float]:
    """Wilson's 95% interval, for as many independent cases as the bootstrap's spread stands for."""
    cases, variance = 4 / (1 / (labels == 0).sum() + 1 / (labels == 1).sum()), np.nanvar(resamples)
    return wilson(pc, min(cases, pc * (1 - pc) / variance) if variance > 0 and 0 < pc < 1 else cases)


def crossing(gains: Values, pcs: Values, target: float) -> Values:
    """The gain at which each row of `pcs` reaches `target`: linear in log gain, and continued past the ends."""
    rising = np.maximum.accumulate(pcs, -1)
    above = np.clip((rising < target).sum(-1, keepdims=True), 1, len(gains) - 1)
    low, high = (np.take_along_axis(rising, index, -1)[..., 0] for index in (above - 1, above))
    start, stop = np.log(gains)[above[..., 0] - 1], np.log(gains)[above[..., 0]]
    share = (target - low) / np.maximum(high - low, 1e-9)
    return np.exp(start + share.clip(-3, 4) * (stop - start))


@dataclass(frozen=True)
class Estimate:
    """A positive quantity, with its value in each bootstrap resample."""

    value: float
    resamples: Values
    retrained: Spread = field(default_factory=Spread)  # of its logarithm, between the trainings of a network

    def __truediv__(self, other: "Estimate") -> "Estimate":
        return Estimate(
            self.value / other.value, self.resamples / other.resamples, self.retrained.plus(other.retrained)
        )

    def __pow__(self, power: float) -> "Estimate":
        return Estimate(self.value**power, self.resamples**power, self.retrained.times(power**2))

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """Normal in the logarithm, which reaches levels that a thousand resamples' percentiles do not."""
        half_width = critical_z(level) * float(np.nanstd(np.log(self.resamples.clip(1e-9))))
        factor = math.exp(min(widened(0, -half_width, half_width, self.retrained, level)[1], 100))
        return self.value / factor, self.value * factor

    def change_from(self, reference: float, level: float) -> Change:
        return Change(*(value / reference - 1 for value in (self.value, *self.interval(level))))
