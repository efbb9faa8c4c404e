"""The Mann-Whitney AUC and its covariance (DeLong, DeLong and Clarke-Pearson, Biometrics 44, 837, 1988)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dprime.core.arrays import Values


@dataclass(frozen=True)
class Placements:
    """For each case, the share of the other class that it is rightly ordered against. Ties count half."""

    absent: Values
    present: Values
    clusters: NDArray[np.intp] | None = None  # of the absent cases and then the present, if some share one
    # If the observer learned from these cases: each one's block, and what training on each block adds to the AUC.
    blocks: NDArray[np.intp] | None = None
    training: Values | float = 0.0
    inflation: float = 1.0  # how many correlated neighbours it takes to stand for one independent case

    @property
    def auc(self) -> float:
        return float(self.present.mean())

    @property
    def variance(self) -> float:
        # Correlated cases also vary less among themselves than independent ones do, by the second factor.
        least = min(len(self.absent), len(self.present))
        return self._variance_if_uncorrelated * self.inflation * (least - 1) / (least - self.inflation)

    @property
    def _variance_if_uncorrelated(self) -> float:
        errors = np.concatenate([(values - values.mean()) / len(values) for values in (self.absent, self.present)])
        if self.clusters is None:
            of_tests = float(sum(np.var(values, ddof=1) / len(values) for values in (self.absent, self.present)))
        else:  # Obuchowski's extension (Biometrics 53, 567, 1997): cases of one cluster err together
            sums = np.bincount(self.clusters, errors)
            of_tests = float(sums @ sums * len(sums) / (len(sums) - 1))
        if self.blocks is None:
            return of_tests
        # A block moves the AUC when tested and when trained on. The two can partly cancel, but few blocks
        # measure that too roughly to take away more than half.
        of_training = float(np.sum(self.training * (self.training + 2 * np.bincount(self.blocks, errors))))
        return of_tests + max(of_training, -of_tests / 2)

    @property
    def independent(self) -> tuple[float, float]:
        """How many independent cases, or clusters, each class stands for."""
        absent, present = len(self.absent), len(self.present)
        if self.clusters is not None:
            absent, present = len(np.unique(self.clusters[:absent])), len(np.unique(self.clusters[absent:]))
        return absent / self.inflation, present / self.inflation

    def __sub__(self, other: "Placements") -> "Placements":
        """Of two observers on the same cases: its `auc` is their difference, and its `variance` that one's."""
        blocks, training = other.blocks if self.blocks is None else self.blocks, self.training - other.training
        absent, present = self.absent - other.absent, self.present - other.present
        return Placements(absent, present, self.clusters, blocks, training, max(self.inflation, other.inflation))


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
