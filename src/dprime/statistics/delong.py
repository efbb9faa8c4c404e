"""The Mann-Whitney AUC and its covariance (DeLong, DeLong and Clarke-Pearson, Biometrics 44, 837, 1988)."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from dprime.core.arrays import Values
from dprime.statistics.spread import Spread, degrees_of_freedom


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
    # If it learned from other cases: errors whose squares add up to the variance from that, by their source. Versions
    # that were trained on the same cases err together, so a difference subtracts these.
    refits: Mapping[str, Values] = field(default_factory=dict)
    retrained: Spread = field(default_factory=Spread)  # between the trainings of a network, which share nothing

    @property
    def auc(self) -> float:
        return float(self.present.mean())

    @property
    def variance(self) -> float:
        # Correlated cases also vary less among themselves than independent ones do, by the second factor.
        least = min(len(self.absent), len(self.present))
        of_cases = self._variance_if_uncorrelated * self.inflation * (least - 1) / (least - self.inflation)
        return of_cases + sum(part.variance for part in self.spreads)

    @property
    def spreads(self) -> list[Spread]:
        """The parts of the variance that more test cases would not lower."""
        return [self.retrained, *(Spread(float(each @ each), len(each) - 1) for each in self.refits.values())]

    @property
    def df(self) -> float:
        return degrees_of_freedom(self.variance, self.spreads)

    def raised(self, shortfall: float) -> "Placements":
        """With an AUC that is higher by `shortfall`, but at most halfway to 1, or to 0."""
        step = min(max(shortfall, -self.auc / 2), (1 - self.auc) / 2)
        return replace(self, absent=self.absent + step, present=self.present + step)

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

    def times(self, factor: float) -> "Placements":
        """Of a multiple of its AUC, as a term of a weighted sum."""
        refits = {key: factor * each for key, each in self.refits.items()}
        scaled = replace(self, absent=factor * self.absent, present=factor * self.present, refits=refits)
        return replace(scaled, training=factor * self.training, retrained=self.retrained.times(factor**2))

    def __sub__(self, other: "Placements") -> "Placements":
        """Of two observers on the same cases: its `auc` is their difference, and its `variance` that one's."""
        blocks, training = other.blocks if self.blocks is None else self.blocks, self.training - other.training
        absent, present = self.absent - other.absent, self.present - other.present
        inflation, retrained = max(self.inflation, other.inflation), self.retrained.plus(other.retrained)
        refits = {**self.refits} | {key: self.refits.get(key, 0) - each for key, each in other.refits.items()}
        return Placements(absent, present, self.clusters, blocks, training, inflation, refits, retrained)


def placements(absent: Values, present: Values, *, twins: bool = False) -> Placements:
    """By sorting, in n log n steps.

    With `twins`, the nth absent and the nth present score are of one case. That pair shares its noise, and is left out.
    """
    if twins:
        found, count, wins = placements(absent, present), len(absent), (np.sign(present - absent) + 1) / 2
        shares = ((count * each - wins) / (count - 1) for each in (found.absent, found.present))
        return Placements(next(shares), next(shares), np.tile(np.arange(count), 2))
    orders = np.argsort(absent), np.argsort(present)
    ranked_absent, ranked_present = absent[orders[0]], present[orders[1]]

    def share_below(others: Values, ranked: Values, order: NDArray[np.intp]) -> Values:
        shares = np.empty(len(ranked))
        shares[order] = np.searchsorted(others, ranked, "left") + np.searchsorted(others, ranked, "right")
        return shares / (2 * len(others))

    return Placements(
        1 - share_below(ranked_present, ranked_absent, orders[0]), share_below(ranked_absent, ranked_present, orders[1])
    )
