"""Multi-reader, multi-case analysis (Obuchowski and Rockette, 1995) with Hillis's degrees of freedom (2007).

Readers and cases are both random. A single reader is fixed instead: results are then for that reader alone.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc, stdtr, stdtrit

from dprime.statistics.comparison import Change, fieller
from dprime.statistics.jackknife import Merit
from dprime.statistics.normal import bounded, critical_z

ROUNDING = 1e-24  # a mean square under this is the rounding error of equal values
MOST_DF = 1e9  # stands for infinity, which SciPy's F and JSON both lack


@dataclass(frozen=True)
class ReaderMean:
    """The mean over readers of a figure of merit, or of its difference between two treatments."""

    value: float
    standard_error: float
    df: float

    def half_width(self, level: float = 0.95) -> float:
        """NaN where neither readers nor cases vary, as when every answer is right: that shows no precision."""
        return float(stdtrit(self.df, (1 + level) / 2)) * (self.standard_error or math.nan)

    def interval(self, bounds: tuple[float, float] = (-1, 1), level: float = 0.95) -> tuple[float, float]:
        low, high = np.clip([self.value - self.half_width(level), self.value + self.half_width(level)], *bounds)
        return float(low), float(high)

    def t(self, null: float = 0) -> float:
        return (self.value - null) / (self.standard_error or math.nan)

    @property
    def p(self) -> float:
        """Two-sided, against zero."""
        return bounded(2 * float(stdtr(self.df, -abs(self.t()))))

    def p_above(self, null: float) -> float:
        """One-sided. With `null` at minus a margin, the test of non-inferiority."""
        return bounded(float(stdtr(self.df, -self.t(null))))


@dataclass(frozen=True)
class Anova:
    """The test that all treatments are equal. What the design cannot show is NaN."""

    f: float
    df_treatments: int
    df: float
    p: float
    components: dict[str, float]


def reader_mean(merit: Merit) -> ReaderMean:
    """`merit` has one axis, of readers."""
    readers, errors = len(merit.value), merit.errors
    squares = float(np.square(errors).sum())
    if readers == 1:
        return ReaderMean(float(merit.value[0]), math.sqrt(squares * (squares > ROUNDING)), errors.shape[-1] - 1)
    cov2 = (np.square(errors.sum(0)).sum() - squares) / (readers * (readers - 1))
    error_term, df = _hillis(merit.value.var(ddof=1), readers - 1, readers * cov2)
    return ReaderMean(float(merit.value.mean()), math.sqrt(error_term / readers), df)


def obuchowski_rockette(merit: Merit) -> Anova:
    """`merit` has axes of treatments and of readers."""
    values, errors = merit.value, merit.errors
    t, r = values.shape

    def per(total: float, count: int) -> float:
        return float(total) / count if count else math.nan

    squares, by_reader, by_treatment, whole = (np.square(errors.sum(axes)).sum() for axes in ((), 0, 1, (0, 1)))
    error = per(squares, t * r)
    cov1 = per(by_reader - squares, t * (t - 1) * r)  # one reader, two treatments
    cov2 = per(by_treatment - squares, t * r * (r - 1))  # two readers, one treatment
    cov3 = per(whole - by_reader - by_treatment + squares, t * (t - 1) * r * (r - 1))
    of_treatments, of_readers = values.mean(1) - values.mean(), values.mean(0) - values.mean()
    ms_t, ms_r = per(r * np.square(of_treatments).sum(), t - 1), per(t * np.square(of_readers).sum(), r - 1)
    ms_tr = per(np.square(values - values.mean() - of_treatments[:, None] - of_readers).sum(), (t - 1) * (r - 1))
    components = {
        "reader": (ms_r - ms_tr) / t - cov1 + cov3 if t > 1 else ms_r - error + cov2,
        "treatment_reader": ms_tr - error + cov1 + cov2 - cov3,
        "error": error,
        "cov1": cov1,
        "cov2": cov2,
        "cov3": cov3,
    }
    if t == 1:
        return Anova(math.nan, 0, math.nan, math.nan, components)
    if r == 1:
        error_term, df = error - cov1, float((t - 1) * (errors.shape[-1] - 1))
        error_term *= error_term > 1e-12 * error + ROUNDING
    else:
        error_term, df = _hillis(ms_tr, (t - 1) * (r - 1), r * (cov2 - cov3) * (cov2 - cov3 > 1e-12 * error))
    f = ms_t / (error_term or math.nan)
    return Anova(f, t - 1, df, bounded(float(fdtrc(t - 1, df, f))), components)


def relative_change(first: Merit, second: Merit, level: float = 0.95) -> Change:
    """Of the readers' means: Fieller's interval, with the variances that the three t intervals stand for."""
    means = [reader_mean(each) for each in (first, second, first - second)]
    a, b, difference = (np.nan_to_num(each.half_width(level) / critical_z(level)) for each in means)
    if not difference:
        return Change(means[0].value / means[1].value - 1 if means[1].value > 0 else math.nan, -math.inf, math.inf)
    covariance = float(np.clip((a * a + b * b - difference**2) / 2, -a * b, a * b))
    return fieller(means[0].value, means[1].value, a * a, b * b, covariance, level)


def _hillis(mean_square: float, df: int, from_cases: float) -> tuple[float, float]:
    """The error term and its degrees of freedom. The cases' share cannot be negative, though its estimate can."""
    mean_square, from_cases = (float(each) * bool(each > ROUNDING) for each in (mean_square, from_cases))
    if not mean_square:
        return from_cases, MOST_DF if from_cases else df
    return mean_square + from_cases, min(df * (1 + from_cases / mean_square) ** 2, MOST_DF)
