"""The standard normal distribution, from the standard library: SciPy's would double a command's start-up."""

import math
from statistics import NormalDist

SMALLEST_P = 1e-300

quantile = NormalDist().inv_cdf
density = NormalDist().pdf


def critical_z(level: float) -> float:
    return quantile((1 + level) / 2)


def two_sided_p(z: float, df: float = math.inf) -> float:
    if df < 1e6:
        from scipy.special import stdtr

        return bounded(2 * float(stdtr(df, -abs(z))))
    return bounded(math.erfc(abs(z) / math.sqrt(2)))


def bounded(p: float) -> float:
    """A p that is too small for a float would be reported as 0, which no test can show. `SMALLEST_P` stands for it."""
    return SMALLEST_P if p < SMALLEST_P else p
