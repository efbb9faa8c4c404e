"""One observer's performance."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from dprime.core.arrays import Values, as_array
from dprime.errors import DprimeError
from dprime.statistics.delong import Placements, placements
from dprime.statistics.intervals import INTERVALS
from dprime.statistics.normal import quantile

SATURATED = 0.99  # beyond this AUC, d' rests on a few cases


@dataclass(frozen=True)
class Roc:
    auc: float
    variance: float  # DeLong's, and that of training where it is known
    auc_low: float
    auc_high: float
    cases: Placements = field(repr=False)
    interval: str = "score"
    level: float = 0.95

    @classmethod
    def of(cls, cases: Placements, interval: str = "score", level: float = 0.95) -> "Roc":
        return cls(cases.auc, cases.variance, *INTERVALS[interval](cases, level, cases.df), cases, interval, level)

    @property
    def dprime(self) -> float:
        """sqrt(2) Phi^-1(auc). An AUC of 1 would give an infinite d', so we report what one tied pair would give."""
        half_pair = 0.5 / (len(self.cases.absent) * len(self.cases.present))
        return to_dprime(min(max(self.auc, half_pair), 1 - half_pair))

    @property
    def saturated(self) -> bool:
        return max(self.auc, 1 - self.auc) > SATURATED


def to_dprime(auc: float) -> float:
    return math.sqrt(2) * quantile(auc) if 0 < auc < 1 else math.copysign(math.inf, auc - 0.5)


def roc(
    labels: ArrayLike,
    scores: ArrayLike,
    *,
    clusters: ArrayLike | None = None,
    interval: str = "score",
    level: float = 0.95,
) -> Roc:
    """The area under the ROC curve (AUC), with its interval. An AUC under 0.5 is never flipped.

    Args:
        labels: The class of each case, 0 or 1, with shape (n,).
        scores: The score of each case, which is higher for class 1.
        clusters: Cases that share a value here, such as slices of one patient, need not be independent.
        interval: `score`, which holds on small sets too, or `delong`.
        level: The interval's confidence.

    Returns:
        An object with `auc`, `auc_low`, `auc_high`, `variance`, `dprime` and `saturated`.

    Examples:
        >>> import dprime as dp
        >>> dp.roc([0, 0, 1, 1], [0.1, 0.6, 0.5, 0.9]).auc
        0.75
    """
    classes, values = as_array(labels), as_array(scores).astype(np.float64, copy=False)
    if classes.ndim != 1 or classes.shape != values.shape:
        raise DprimeError(f"There must be one score a label, not shapes {values.shape} and {classes.shape}.")
    if np.isnan(values).any():
        raise DprimeError(f"The score at index {np.isnan(values).argmax()} is NaN.")
    absent, present = values[classes == 0], values[classes == 1]
    if len(absent) + len(present) < len(values):
        raise DprimeError("Labels must be 0 (absent) or 1 (present).")
    if min(len(absent), len(present)) < 2:
        raise DprimeError(
            f"An AUC's interval needs 2 cases of each class; there are {len(absent)} absent and {len(present)} present."
        )
    if interval not in INTERVALS or not 0 < level < 1:
        raise DprimeError(f"interval must be one of {list(INTERVALS)} and level in 0..1, not {interval!r} and {level}.")
    cases = placements(absent, present)
    if clusters is not None:
        names, numbers = np.unique(as_array(clusters), return_inverse=True)
        if numbers.shape != classes.shape or len(names) < 2:
            raise DprimeError("An interval needs two clusters or more, and one for each score.")
        if len(names) < len(numbers):
            cases = replace(cases, clusters=np.concatenate([numbers[classes == 0], numbers[classes == 1]]))
    return Roc.of(cases, interval, level)


def operating_points(labels: ArrayLike, scores: ArrayLike) -> tuple[Values, Values]:
    """The false and the true positive fraction at every threshold, from (0, 0) to (1, 1)."""
    ranks = np.unique(-np.asarray(scores, np.float64), return_inverse=True)[1]
    false, true = (np.r_[0, np.bincount(ranks, np.asarray(labels) == label).cumsum()] for label in (0, 1))
    return false / false[-1], true / true[-1]
