"""Figures of merit, each with its value when one cluster of cases is left out. Clusters are numbered from 0."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dprime.core.arrays import Values
from dprime.errors import DprimeError

Whole = NDArray[np.int64]


@dataclass(frozen=True)
class Merit:
    """Of one reading of the cases, or of several along leading axes."""

    value: Values
    left_out: Values  # with one more axis, of the clusters

    @classmethod
    def stack(cls, merits: Sequence["Merit"]) -> "Merit":
        return cls(np.stack([each.value for each in merits]), np.stack([each.left_out for each in merits]))

    def __getitem__(self, index: Any) -> "Merit":
        return Merit(self.value[index], self.left_out[index])

    def __sub__(self, other: "Merit") -> "Merit":
        return Merit(self.value - other.value, self.left_out - other.left_out)

    @property
    def errors(self) -> Values:
        """Their dot products are the jackknife's variances and covariances."""
        # Measured from the first, so that equal values give exactly nothing.
        shifted = self.left_out - self.left_out[..., :1]
        return (shifted - shifted.mean(-1, keepdims=True)) * (1 - 1 / shifted.shape[-1]) ** 0.5


def jackknife_auc(labels: Whole, ratings: Values, clusters: Whole, count: int) -> Merit:
    """The Mann-Whitney AUC. Of the `count` clusters, one with no case here leaves it as it is."""
    ranks = np.unique(ratings, return_inverse=True)[1]
    absent, present = labels == 0, labels == 1
    without = [_left(among, clusters, count) for among in (absent, present)]

    def below(others: Whole, values: Whole) -> Values:
        others = np.sort(others)
        return (np.searchsorted(others, values, "left") + np.searchsorted(others, values, "right")) / 2

    wins, losses = below(ranks[absent], ranks[present]), below(-ranks[present], -ranks[absent])
    # A pair within one cluster is among both its wins and its losses. These keys rank within clusters.
    floors = clusters * (len(ranks) + 1) + 1
    keys = floors + ranks
    within = below(keys[absent], keys[present]) - below(keys[absent], floors[present] - 1)
    lost = np.bincount(clusters[present], wins - within, count) + np.bincount(clusters[absent], losses, count)
    auc = np.asarray(wins.sum() / (absent.sum() * present.sum()))
    return Merit(auc, (wins.sum() - lost) / (without[0] * without[1]))


def jackknife_pc(labels: Whole, correct: NDArray[Any], clusters: Whole, count: int) -> Merit:
    """The proportion correct: the mean of each label's own."""
    rates = []
    for among in (labels == label for label in np.unique(labels)):
        left = correct[among].sum() - np.bincount(clusters[among], correct[among], count)
        rates.append(Merit(correct[among].mean(), left / _left(among, clusters, count)))
    both = Merit.stack(rates)
    return Merit(both.value.mean(0), both.left_out.mean(0))


def _left(among: NDArray[np.bool_], clusters: Whole, count: int) -> Whole:
    left = among.sum() - np.bincount(clusters[among], minlength=count)
    if not left.all():
        raise DprimeError("each class needs two independent cases or more")
    return left
