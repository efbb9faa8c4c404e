"""Variances that are estimated from a few trainings, and what their uncertainty does to an interval."""

import math
from collections.abc import Iterable, Sequence
from statistics import variance
from typing import NamedTuple

from dprime.statistics.normal import critical_z


class Spread(NamedTuple):
    variance: float = 0.0
    df: float = math.inf  # the degrees of freedom of that estimate

    def times(self, factor: float) -> "Spread":
        """With the variance multiplied."""
        return Spread(self.variance * factor, self.df)

    def plus(self, other: "Spread") -> "Spread":
        """Of a sum or difference of two results, whose spreads may be one and the same estimate."""
        return Spread(self.variance + other.variance, min(self.df, other.df))


def pooled_spread(conditions: Iterable[Sequence[float]]) -> Spread:
    """The variance between trainings, from each condition's results. A few trainings of one would show it poorly."""
    usable = [values for values in conditions if len(values) > 1 and all(map(math.isfinite, values))]
    if not (df := sum(len(values) - 1 for values in usable)):
        return Spread()
    return Spread(sum(variance(map(float, values)) * (len(values) - 1) for values in usable) / df, df)


def degrees_of_freedom(total: float, parts: Iterable[Spread]) -> float:
    """Satterthwaite's, of a variance `total` that includes these parts. The rest of it counts as known."""
    unsure = sum(part.variance**2 / part.df for part in parts)
    return total**2 / unsure if unsure else math.inf


def student_factor(df: float, level: float) -> float:
    """Student's critical value over the normal one."""
    if df > 1e6:
        return 1.0
    from scipy.special import stdtrit

    return float(stdtrit(df, (1 + level) / 2)) / critical_z(level)


def widened(value: float, low: float, high: float, spread: Spread, level: float = 0.95) -> tuple[float, float]:
    """An interval about `value` that also covers `spread`."""
    if not spread.variance or not math.isfinite(high - low):
        return low, high
    z = critical_z(level)
    total = ((high - low) / 2 / z) ** 2 + spread.variance
    factor, added = student_factor(degrees_of_freedom(total, [spread]), level), z * math.sqrt(spread.variance)
    return value - factor * math.hypot(value - low, added), value + factor * math.hypot(high - value, added)
