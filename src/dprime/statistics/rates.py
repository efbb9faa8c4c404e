"""How often cases are called positive at a fixed threshold."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dprime.statistics.comparison import Change
from dprime.statistics.normal import critical_z

Calls = NDArray[np.bool_]
NEGLIGIBLE = 0.01  # an excess of false alarms that counts as none


def threshold_at(absent: NDArray[np.float64], rate: float) -> float:
    """The score that this share of signal-absent cases exceeds."""
    return float(np.quantile(absent, 1 - rate))


def wilson(rate: float, cases: float) -> tuple[float, float]:
    pull = critical_z(0.95) ** 2 / cases
    half_width = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    return (rate + pull / 2 - half_width) / (1 + pull), (rate + pull / 2 + half_width) / (1 + pull)


def call_rate(calls: Calls, clusters: NDArray[Any] | None = None) -> Change:
    """With Wilson's 95% interval, for as many independent cases as the clusters stand for."""
    rate, variance = float(calls.mean()), _variance(calls.astype(float), clusters)
    return Change(rate, *wilson(rate, min(len(calls), rate * (1 - rate) / variance) if variance else len(calls)))


def excess(first: Calls, second: Calls, clusters: NDArray[Any] | None = None) -> Change:
    """Of one rate over another, paired. Half a case in each cell keeps the interval open (Agresti and Min)."""
    differences = first.astype(float) - second
    half_width = critical_z(0.95) * math.sqrt(_variance(differences, clusters) + 1 / (len(first) + 2) ** 2)
    estimate = float(differences.mean())
    return Change(estimate, estimate - half_width, estimate + half_width)


def hallucination(over_hr: Change, over_lr: Change) -> str:
    """A restorer hallucinates if it draws more false alarms than both the true images and those that it was given."""
    if min(over_hr.high, over_lr.high) < NEGLIGIBLE:
        return "no more"
    return "more" if min(over_hr.low, over_lr.low) > 0 else "undecided"


def _variance(values: NDArray[np.float64], clusters: NDArray[Any] | None) -> float:
    """Of their mean."""
    numbers = np.arange(len(values)) if clusters is None else np.unique(clusters, return_inverse=True)[1]
    sums = np.bincount(numbers, values - values.mean())
    return float(sums @ sums * len(sums) / max(1, len(sums) - 1) / len(values) ** 2)
