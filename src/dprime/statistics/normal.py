"""The standard normal distribution, from the standard library: SciPy's would double a command's start-up."""

import math
from statistics import NormalDist

quantile = NormalDist().inv_cdf
density = NormalDist().pdf


def critical_z(level: float) -> float:
    return quantile((1 + level) / 2)


def two_sided_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))
