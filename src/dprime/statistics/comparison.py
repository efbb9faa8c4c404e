"""Paired comparison of two observers, or two image versions, on the same cases."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from dprime.errors import DprimeError
from dprime.statistics.normal import critical_z, density, two_sided_p
from dprime.statistics.roc import Roc


@dataclass(frozen=True)
class Comparison:
    difference: float  # in AUC, first minus second
    low: float
    high: float
    z: float  # DeLong's test
    p: float


class Change(NamedTuple):
    """A relative change, first / second - 1, with its interval."""

    estimate: float
    low: float
    high: float


def compare(first: Roc, second: Roc) -> Comparison:
    """The paired DeLong test. Both must come from the same cases in the same order.

    The interval is of the kind that the two have. Score intervals are combined by Zou and Donner's method
    (Statistics in Medicine 27, 1693, 2008), which carries their behaviour on small sets over.
    """
    difference, variance = first.auc - second.auc, _difference_variance(first, second)
    # With no variance, a difference of nothing is no evidence, and any other is without doubt.
    z = difference / math.sqrt(variance) if variance else math.copysign(math.inf, difference) if difference else 0.0
    if first.interval == "delong":
        below = above = critical_z(first.level) * math.sqrt(variance)
    else:
        spreads = math.sqrt(first.variance * second.variance)
        correlation = (first.variance + second.variance - variance) / (2 * spreads) if spreads else 0.0
        # A small set can order its cases alike under two scores by chance; shrink toward independence.
        correlation *= 1 - 1 / min(len(first.cases.absent), len(first.cases.present))

        def combined(a: float, b: float) -> float:
            return math.sqrt(a * a + b * b - 2 * correlation * a * b)

        below = combined(first.auc - first.auc_low, second.auc_high - second.auc)
        above = combined(first.auc_high - first.auc, second.auc - second.auc_low)
    return Comparison(difference, difference - below, difference + above, z, two_sided_p(z))


def dprime_change(first: Roc, second: Roc, level: float = 0.95) -> Change:
    """The relative change in d' from `second` to `first`, from DeLong's covariance."""
    if not (first.variance and second.variance):  # an AUC of 1 puts no bound on d'
        return Change(first.dprime / second.dprime - 1 if second.dprime > 0 else math.nan, -math.inf, math.inf)
    covariance = (first.variance + second.variance - _difference_variance(first, second)) / 2
    a, b = (math.sqrt(2) / density(each.dprime / math.sqrt(2)) for each in (first, second))
    return fieller(
        first.dprime, second.dprime, a * a * first.variance, b * b * second.variance, a * b * covariance, level
    )


def fieller(
    first: float, second: float, var_first: float, var_second: float, covariance: float, level: float
) -> Change:
    """Fieller's interval for first / second - 1. It is unbounded unless `second` is clearly above zero."""
    z2 = critical_z(level) ** 2
    a, b, c = second**2 - z2 * var_second, first * second - z2 * covariance, first**2 - z2 * var_first
    if second <= 0 or a <= 0:
        return Change(first / second - 1 if second > 0 else math.nan, -math.inf, math.inf)
    root = math.sqrt(max(0.0, b * b - a * c))
    return Change(first / second - 1, (b - root) / a - 1, (b + root) / a - 1)


def verdict(comparison: Comparison, change: Change, margin: float) -> str:
    """One word for the first against the second. `margin` is the share of d' that counts as no difference."""
    if -margin < change.low and change.high < margin:
        return "equivalent"
    return "better" if comparison.low > 0 else "worse" if comparison.high < 0 else "undecided"


def _difference_variance(first: Roc, second: Roc) -> float:
    sizes = [(len(each.cases.absent), len(each.cases.present)) for each in (first, second)]
    if sizes[0] != sizes[1]:
        raise DprimeError(f"A paired test needs the same cases, not {sizes[0]} and {sizes[1]} (absent, present).")
    return (first.cases - second.cases).variance
