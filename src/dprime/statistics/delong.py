"""The Mann-Whitney AUC and its covariance (DeLong, DeLong and Clarke-Pearson, Biometrics 44, 837, 1988)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]


@dataclass(frozen=True)
class Placements:
    """For each case, the share of the other class that it is rightly ordered against. Ties count half."""

    absent: Values
    present: Values
    clusters: NDArray[np.intp] | None = None  # of the absent cases and then the present, if some share one
    training: Values | None = (
        None  # each training block's jackknife deviation, if the observer learned from these cases
    )

    @property
    def auc(self) -> float:
        return float(self.present.mean())

    @property
    def variance(self) -> float:
        of_training = 0.0 if self.training is None else float(self.training @ self.training)
        if self.clusters is None:
            return of_training + float(sum(np.var(each, ddof=1) / len(each) for each in (self.absent, self.present)))
        # Obuchowski's extension (Biometrics 53, 567, 1997): cases of one cluster err together.
        errors = np.concatenate([(values - values.mean()) / len(values) for values in (self.absent, self.present)])
        sums = np.bincount(self.clusters, errors)
        return of_training + float(sums @ sums * len(sums) / (len(sums) - 1))

    @property
    def independent(self) -> tuple[int, int]:
        """How many cases, or clusters, each class has."""
        if self.clusters is None:
            return len(self.absent), len(self.present)
        return len(np.unique(self.clusters[: len(self.absent)])), len(np.unique(self.clusters[len(self.absent) :]))

    def __sub__(self, other: "Placements") -> "Placements":
        """Of two observers on the same cases: its `auc` is their difference, and its `variance` that one's."""
        mine, theirs = self.training, other.training
        training = theirs if mine is None else mine if theirs is None else mine - theirs
        return Placements(self.absent - other.absent, self.present - other.present, self.clusters, training)


def placements(absent: Values, present: Values) -> Placements:
    """By sorting, in n log n steps."""
    orders = np.argsort(absent), np.argsort(present)
    ranked_absent, ranked_present = absent[orders[0]], present[orders[1]]

    def share_below(others: Values, ranked: Values, order: NDArray[np.intp]) -> Values:
        shares = np.empty(len(ranked))
        shares[order] = np.searchsorted(others, ranked, "left") + np.searchsorted(others, ranked, "right")
        return shares / (2 * len(others))

    return Placements(
        1 - share_below(ranked_present, ranked_absent, orders[0]), share_below(ranked_absent, ranked_present, orders[1])
    )
