"""The readers and cases that a study needs, from a pilot, by the method of Hillis, Obuchowski and Berbaum (2011)."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri, ncfdtr

from dprime.statistics.jackknife import Merit
from dprime.statistics.mrmc import MOST_DF

ALPHA = 0.05  # two-sided
FEWEST_CASES, MOST_CASES = 10, 1_000_000


@dataclass(frozen=True)
class Pilot:
    """The variances of one reader's difference between two treatments."""

    between_readers: float  # which no number of cases lowers
    error: float  # from the cases
    shared: float  # the part of that error which all readers have alike
    cases: int

    @classmethod
    def of(cls, differences: Merit, cases: int) -> "Pilot":
        """`differences` has one axis, of readers. A variance whose estimate is negative counts as zero."""
        readers, covariances = len(differences.value), differences.errors @ differences.errors.T
        error = covariances.trace() / readers
        shared = max(0.0, (covariances.sum() - covariances.trace()) / (readers * (readers - 1)))
        return cls(max(0.0, float(np.var(differences.value, ddof=1)) - error + shared), error, shared, cases)

    def doubled(self) -> "Pilot":
        """From one treatment's values, for its difference from another that shares nothing with it."""
        return Pilot(2 * self.between_readers, 2 * self.error, 2 * self.shared, self.cases)

    def power(self, effect: float, readers: int, cases: int) -> float:
        """Of the test of Obuchowski and Rockette, with readers and cases random, and the pilot's mix of cases."""
        scale = self.cases / cases
        mean_square = self.between_readers + scale * (self.error - self.shared)
        error_term = mean_square + readers * scale * self.shared
        df = min(MOST_DF, (readers - 1) * (error_term / mean_square) ** 2) if mean_square > 0 else MOST_DF
        miss = ncfdtr(1, df, readers * effect**2 / error_term, fdtri(1, df, 1 - ALPHA))
        return 1 - float(np.nan_to_num(miss))  # SciPy gives NaN where a miss is too rare for a float

    def cases_needed(self, effect: float, readers: int, power: float) -> int | None:
        """The fewest that give this power. None if so few readers cannot give it with any number.

        With very many cases the degrees of freedom fall, and with them the power, so the search goes upward.
        """
        most = FEWEST_CASES
        while self.power(effect, readers, most) < power:
            if (most := round(1.2 * most)) > MOST_CASES:
                return None
        sizes = range(max(FEWEST_CASES, int(most / 1.2) - 1), most + 1)
        return sizes[bisect_left(sizes, power, key=lambda cases: self.power(effect, readers, cases))]
