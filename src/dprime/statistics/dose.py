"""The dose that one version of the images saves over another, at equal detectability."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from dprime.statistics.delong import Placements
from dprime.statistics.normal import critical_z, density
from dprime.statistics.roc import Roc, to_dprime
from dprime.statistics.spread import degrees_of_freedom, student_factor

Curve = Mapping[float, Roc]  # by dose
LEVEL = 0.95


@dataclass(frozen=True)
class Saving:
    """Shares of the reference's dose. One is None where it would lie outside the doses that were tested."""

    share: float | None = None
    low: float | None = None
    high: float | None = None
    reference_dose: float | None = None  # at which the two are matched
    note: str = ""


def is_measured(roc: Roc) -> bool:
    """Whether its log d' has bounds: it is neither at chance nor perfect."""
    return roc.auc_low > 0.5 and roc.auc < 1 and roc.auc_high < 1 and roc.variance > 0


def dose_saving(pairs: Sequence[tuple[Curve, Curve]]) -> Saving:
    """From the curves of a version and of its reference. Several pairs, one for each insert, are pooled.

    Each curve gets a straight line of log d' on log dose. The two are matched at the highest d' that both reach within
    their doses. The interval holds every saving that the cases do not reject, as Fieller's does.
    """
    from scipy.optimize import brentq

    usable = [[{dose: roc for dose, roc in curve.items() if is_measured(roc)} for curve in pair] for pair in pairs]
    lost = sum(len(curve) for pair in pairs for curve in pair) - sum(len(curve) for pair in usable for curve in pair)
    unbounded = f"{lost} of the d′ values cannot be told from zero, or from perfect, with so few cases"
    usable = [pair for pair in usable if all(pair) and max(map(len, pair)) > 1]
    match = _Match(usable) if usable else None
    if match is None or not match.is_possible:
        cause = f"{unbounded}, which leaves too few doses" if lost else "it needs two doses or more of one version"
        return Saving(note=f"No saving can be given: {cause}.")
    note, (least, most) = f"{unbounded}, so the fit is without them. " if lost else "", match.log_ratios
    if match.gain(least) >= match.gain(most):
        return Saving(note=f"{note}No saving can be given: d′ does not rise with the dose.")

    def root(function: Callable[[float], float]) -> float | None:
        return brentq(function, least, most, xtol=1e-6) if function(least) <= 0 <= function(most) else None

    def share(log_ratio: float | None) -> float | None:
        return None if log_ratio is None else 1 - math.exp(log_ratio)

    def bound(sign: int) -> Callable[[float], float]:
        return lambda log_ratio: match.gain(log_ratio) + sign * match.half_width(log_ratio)

    matched, low, high = root(match.gain), root(bound(-1)), root(bound(1))
    # Where even the furthest dose is clearly too near, it is a bound itself.
    low, high = least if bound(-1)(least) > 0 else low, most if bound(1)(most) < 0 else high
    if matched is None:
        side, limit = ("over", least) if match.gain(least) > 0 else ("under", most)
        note += f"No saving can be given: its estimate is {side} {share(limit):z.0%}, where the doses tested end."
    elif low is None or high is None:
        note += "The interval reaches past the doses that were tested, so more cases or more doses are needed."
    reference_dose = None if matched is None else match.doses(matched)[1]
    return Saving(share(matched), share(low), share(high), reference_dose, note.strip())


class _Match:
    """The version against the reference, as a function of the logarithm of the ratio of their doses."""

    def __init__(self, pairs: Sequence[Sequence[Curve]]) -> None:
        self.pairs = pairs
        self.lowest = [max(min(pair[side]) for pair in pairs) for side in (0, 1)]
        self.highest = [min(max(pair[side]) for pair in pairs) for side in (0, 1)]
        self.log_ratios = math.log(self.lowest[0] / self.highest[1]), math.log(self.highest[0] / self.lowest[1])
        self.is_possible = self.log_ratios[0] < self.log_ratios[1] and all(np.less_equal(self.lowest, self.highest))

    def doses(self, log_ratio: float) -> tuple[float, float]:
        """The highest two with that ratio."""
        ours = min(self.highest[0], self.highest[1] * math.exp(log_ratio))
        return ours, ours / math.exp(log_ratio)

    def gain(self, log_ratio: float) -> float:
        """In log d'."""
        return sum(weight * math.log(roc.dprime) for weight, roc in self._terms(log_ratio))

    def half_width(self, log_ratio: float) -> float:
        """Of the gain's interval. Sets of one size are taken case by case, which is right for independent ones too."""
        alike = defaultdict(list)
        for weight, roc in self._terms(log_ratio):
            alike[_layout(roc.cases)].append(roc.cases.times(weight * _log_dprime_by_auc(roc)))
        sums = [reduce(lambda total, term: total - term.times(-1), terms) for terms in alike.values()]
        variance = sum(each.variance for each in sums)
        df = degrees_of_freedom(variance, [spread for each in sums for spread in each.spreads])
        df = min(df, max(1, sum(min(each.independent) - 1 for each in sums)))
        return critical_z(LEVEL) * student_factor(df, LEVEL) * math.sqrt(variance)

    def _terms(self, log_ratio: float) -> Iterator[tuple[float, Roc]]:
        """A least-squares line's value is a weighted sum of its points."""
        for pair in self.pairs:
            for sign, curve, dose in zip((1, -1), pair, self.doses(log_ratio), strict=True):
                offsets = np.log(list(curve)) - (middle := np.log(list(curve)).mean())
                weights = 1 / len(curve) + (math.log(dose) - middle) * offsets / (offsets @ offsets or 1)
                yield from zip((sign * weights / len(self.pairs)).tolist(), curve.values(), strict=True)


def _log_dprime_by_auc(roc: Roc) -> float:
    """The derivative. It is raised where the AUC's own interval is wider than its variance says, as on few cases."""
    slope = math.sqrt(2) / density(roc.dprime / math.sqrt(2))
    spanned = (to_dprime(roc.auc_high) - to_dprime(roc.auc_low)) / (2 * critical_z(roc.level) * math.sqrt(roc.variance))
    return max(slope, spanned) / roc.dprime


def _layout(cases: Placements) -> tuple[object, ...]:
    numbers = (None if each is None else each.tobytes() for each in (cases.clusters, cases.blocks))
    return len(cases.absent), len(cases.present), *numbers
