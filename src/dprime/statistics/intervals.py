"""Confidence intervals for one AUC."""

import math
from collections.abc import Callable

from dprime.statistics.delong import Placements
from dprime.statistics.normal import critical_z
from dprime.statistics.spread import student_factor

PRIOR_CASES = 10  # the model's weight, against the number of misordered cases that inform DeLong's variance


def delong_interval(cases: Placements, level: float, df: float) -> tuple[float, float]:
    """AUC +- z standard errors, cut to 0..1: what pROC gives."""
    half_width = critical_z(level) * student_factor(df, level) * math.sqrt(cases.variance)
    return max(0.0, cases.auc - half_width), min(1.0, cases.auc + half_width)


def score_interval(cases: Placements, level: float, df: float) -> tuple[float, float]:
    """Every AUC that lies within z of its own standard errors of the estimate, as in Wilson's interval.

    How the variance changes with the AUC comes from a model (Newcombe, Statistics in Medicine 25, 559, 2006).
    Its size is the model's where few cases are misordered, and DeLong's where many are.
    """
    # With no misordered case, nothing shows that a cluster's cases are worth more than one.
    auc, sizes = cases.auc, cases.independent
    if 0 < auc < 1:
        sizes = len(cases.absent) / cases.inflation, len(cases.present) / cases.inflation

    def model_variance(theta: float) -> float:
        spread = (1 - theta) / (2 - theta) + theta / (1 + theta)
        return theta * (1 - theta) * (1 + (sum(sizes) / 2 - 1) * spread) / math.prod(sizes)

    misordered = 2 * min(sizes) * min(auc, 1 - auc)
    scale = 1.0
    if misordered > 0:
        measured = cases.variance * _few_clusters(cases, level) / model_variance(auc)
        # Few cases can show that the variance is larger than the model's, but not that it is smaller.
        scale = max(measured, (misordered * measured + PRIOR_CASES) / (misordered + PRIOR_CASES))

    z_squared = (critical_z(level) * student_factor(df, level)) ** 2 * scale

    def is_inside(theta: float) -> bool:
        return (theta - auc) ** 2 <= z_squared * model_variance(theta)

    return _edge(is_inside, auc, 0.0), _edge(is_inside, auc, 1.0)


def _few_clusters(cases: Placements, level: float) -> float:
    """A variance from few independent cases is itself unsure. This factor on it turns z into Student's t."""
    if cases.clusters is None and cases.inflation == 1:
        return 1.0
    count = len(cases.absent) + len(cases.present) if cases.clusters is None else cases.clusters.max() + 1
    return student_factor(max(1, count / cases.inflation - 1), level) ** 2


def _edge(is_inside: Callable[[float], bool], inside: float, outside: float) -> float:
    for _ in range(60):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if is_inside(middle) else (inside, middle)
    return inside


INTERVALS = {"score": score_interval, "delong": delong_interval}
