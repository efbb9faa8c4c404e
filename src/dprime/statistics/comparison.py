"""Comparison of two observers, or two image versions."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from dprime.errors import DprimeError
from dprime.statistics.intervals import score_interval
from dprime.statistics.normal import critical_z, density, quantile, two_sided_p
from dprime.statistics.roc import Roc
from dprime.statistics.spread import Spread, degrees_of_freedom, student_factor

POWER = 0.8
MOST_CASES = 10**8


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


def compare(first: Roc, second: Roc, *, paired: bool = True, level: float | None = None) -> Comparison:
    """DeLong's test of the difference between two AUCs.

    The interval is of the kind that the two have. Score intervals are combined by Zou and Donner's method (Statistics
    in Medicine 27, 1693, 2008), which carries over their behaviour on small sets.

    Args:
        first: What `roc` returns.
        second: The same, for the AUC that is subtracted.
        paired: Whether both come from the same cases, in the same order.
        level: The interval's confidence. By default, that of `first`.

    Returns:
        An object with the `difference`, its interval from `low` to `high`, `z` and `p`.

    Examples:
        >>> import dprime as dp
        >>> labels = [0, 0, 1, 1]
        >>> dp.compare(dp.roc(labels, [0.1, 0.2, 0.5, 0.9]), dp.roc(labels, [0.1, 0.6, 0.5, 0.9])).difference
        0.25
    """
    difference, variance = first.auc - second.auc, _difference_variance(first, second, paired)
    level, df = level or first.level, _difference_df(first, second, paired)
    # With no variance, a difference of nothing is no evidence, and any other is without doubt.
    z = difference / math.sqrt(variance) if variance else math.copysign(math.inf, difference) if difference else 0.0
    if first.interval == "delong":
        below = above = critical_z(level) * student_factor(df, level) * math.sqrt(variance)
    else:
        correlation = _correlation(first, second, paired)
        (low, high), (other_low, other_high) = (score_interval(each.cases, level, df) for each in (first, second))

        def combined(a: float, b: float) -> float:
            return math.sqrt(a * a + b * b - 2 * correlation * a * b)

        below = combined(first.auc - low, other_high - second.auc)
        above = combined(high - first.auc, second.auc - other_low)
    return Comparison(difference, difference - below, difference + above, z, two_sided_p(z, df))


def contrast(first: Roc, second: Roc, level: float = 0.95, *, paired: bool = True) -> tuple[Comparison, Change]:
    """The difference in AUC, and the relative change in d' from `second` to `first`.

    They are one contrast, so where only one of the intervals would reach zero, the other is extended to it.
    """
    found = compare(first, second, paired=paired, level=level)
    if not _bounds_dprime(first, second):
        return found, Change(first.dprime / second.dprime - 1 if second.dprime > 0 else math.nan, -math.inf, math.inf)
    factor = student_factor(_difference_df(first, second, paired), level) ** 2
    a, b, both = (factor * each for each in _dprime_covariance(first, second, paired))
    change = fieller(first.dprime, second.dprime, a, b, both, level)
    if found.low <= 0 <= found.high:
        change = change._replace(low=min(change.low, 0), high=max(change.high, 0))
    elif -math.inf < change.low <= 0 <= change.high and first.interval == "score":
        found = replace(found, low=min(found.low, 0), high=max(found.high, 0))
    return found, change


def dprime_change(first: Roc, second: Roc, level: float = 0.95, *, paired: bool = True) -> Change:
    return contrast(first, second, level, paired=paired)[1]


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


def growth_needed(first: Roc, second: Roc, margin: float, *, paired: bool = True, level: float = 0.95) -> float | None:
    """How many times these cases would give a verdict 4 times in 5, were the estimates the truth. None if none would.

    The verdict is a difference or an equivalence, whichever comes sooner.
    """
    found, z, factors = compare(first, second, paired=paired, level=level), critical_z(level), [math.inf]

    def factor(gap: float, power: float, variance: float, widened: float) -> float:
        """A variance falls as 1 / cases, and what small sets add to it as the square of that."""
        need = ((z + quantile(power)) / gap) ** 2
        return need * variance / 2 + math.sqrt((need * variance / 2) ** 2 + need * max(0, widened - variance))

    if found.difference:
        toward_zero = found.difference - found.low if found.difference > 0 else found.high - found.difference
        variance = _difference_variance(first, second, paired)
        factors.append(factor(found.difference, POWER, variance, (toward_zero / z) ** 2))
    if _bounds_dprime(first, second) and second.dprime > 0:
        ratio, (a, b, both) = first.dprime / second.dprime, _dprime_covariance(first, second, paired)
        variances = ((a - 2 * ratio * each + ratio**2 * b) / second.dprime**2 for each in (both / _trust(first), both))
        if (room := margin - abs(ratio - 1)) > 0:  # either end of the interval can cross the margin
            factors.append(factor(room, (1 + POWER) / 2, *variances))
    # The variance must fall by this factor, and the share of it that is from training will stay.
    fall, variance = max(min(factors), 1.1), _difference_variance(first, second, paired)
    stays = sum(part.variance for part in _difference_spreads(first, second, paired)) / (variance or 1)
    if 1 / fall <= stays:
        return None
    growth = (1 - stays) / (1 / fall - stays)
    return growth if growth * len(first.cases.absent) <= MOST_CASES else None


def _bounds_dprime(first: Roc, second: Roc) -> bool:
    """An AUC of 1 puts no bound on d'. Nor do two that are so near 1 that neither has a whole case out of order."""
    misordered = []
    for each in (first, second):
        absent, present, errors = len(each.cases.absent), len(each.cases.present), min(each.auc, 1 - each.auc)
        if not each.variance or errors * absent * present < 0.25:  # under one tied pair, but for rounding
            return False
        misordered.append(errors * (absent + present))
    return max(misordered) >= 1


def _dprime_covariance(first: Roc, second: Roc, paired: bool) -> tuple[float, float, float]:
    """The two variances, and the covariance."""
    a, b = (math.sqrt(2 * each.variance) / density(each.dprime / math.sqrt(2)) for each in (first, second))
    return a * a, b * b, a * b * _correlation(first, second, paired)


def _correlation(first: Roc, second: Roc, paired: bool) -> float:
    shared = first.variance + second.variance - _difference_variance(first, second, paired)
    spreads = math.sqrt(first.variance * second.variance)
    return shared / (2 * spreads) * _trust(first) if spreads else 0.0


def _trust(roc: Roc) -> float:
    """A small set can order its cases alike under two scores by chance, so a correlation is shrunk by this."""
    return 1 - 1 / max(2, min(roc.cases.independent))


def _difference_spreads(first: Roc, second: Roc, paired: bool) -> list[Spread]:
    return (first.cases - second.cases).spreads if paired else first.cases.spreads + second.cases.spreads


def _difference_df(first: Roc, second: Roc, paired: bool) -> float:
    return degrees_of_freedom(_difference_variance(first, second, paired), _difference_spreads(first, second, paired))


def _difference_variance(first: Roc, second: Roc, paired: bool) -> float:
    if not paired:
        return first.variance + second.variance
    sizes = [(len(each.cases.absent), len(each.cases.present)) for each in (first, second)]
    if sizes[0] != sizes[1]:
        raise DprimeError(f"A paired test needs the same cases, not {sizes[0]} and {sizes[1]} (absent, present).")
    return (first.cases - second.cases).variance
