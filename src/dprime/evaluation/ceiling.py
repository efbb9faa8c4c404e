"""The most that any observer can reach on a measurement, and how near each result comes to that."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

from dprime.core.image_set import ImageSet
from dprime.core.scores import Scores
from dprime.observers.ideal import Ideal, NoIdeal
from dprime.statistics.comparison import dprime_change
from dprime.statistics.roc import Roc
from dprime.statistics.summary import performance, roc_of

MEASUREMENT, IDEAL = "measurement", "ideal"  # the images and the observer of its own row
EXACT, SAMPLED, BOUND = "exact", "sampled", "lower bound"
METHODS = {
    EXACT: (
        "The ideal observer of the whole measurement had a closed form, in which the noise is Gaussian with the "
        "variance that the mean object gives it. Efficiency is the square of an observer's d′ over the ideal's."
    ),
    SAMPLED: (
        "The ideal observer of the whole measurement was sampled on the test cases, by reversible-jump Markov chains "
        "over the lumps. Chains from no lumps and from the true ones had to agree. Efficiency is the square of an "
        "observer's d′ over the ideal's."
    ),
}


@dataclass(frozen=True)
class Ceiling:
    method: str
    dprime: float
    roc: Roc | None = None  # if it was sampled
    note: str = ""  # why it is only a bound

    @classmethod
    def of(cls, record: dict[str, Any], scores: Scores | None, others: Iterable[Roc]) -> "Ceiling":
        """From what `read_ideal` gives. Without an ideal, the best of the `others` is a bound: its lower limit."""
        if record["method"] == EXACT:
            return cls(EXACT, record["dprime"])
        if scores:
            return cls(SAMPLED, (roc := roc_of(scores)).dprime, roc)
        return cls(BOUND, max(0, *(performance(each)["dprime_low"] for each in others)), note=record["note"])

    @property
    def auc(self) -> float:
        return NormalDist().cdf(self.dprime / 2**0.5)

    def cells(self, roc: Roc) -> dict[str, Any]:
        """For the row of an observer of images that come from this measurement."""
        cells = {"ceiling": self.method, "ceiling_auc": self.auc, "ceiling_dprime": self.dprime}
        if self.method == BOUND or self.dprime <= 0:
            return cells
        if self.roc:
            paired = len(roc.cases.absent) == len(self.roc.cases.absent)  # unless it was stopped early
            ratios = [1 + change for change in dprime_change(roc, self.roc, paired=paired)]
        else:
            ratios = [performance(roc)[f"dprime{end}"] / self.dprime for end in ("", "_low", "_high")]
        return cells | {
            f"efficiency{end}": max(0, ratio) ** 2 for end, ratio in zip(("", "_low", "_high"), ratios, strict=True)
        }

    def row(self) -> dict[str, Any]:
        """The cells of the ideal observer's own row."""
        exact = {name + end: getattr(self, name) for name in ("auc", "dprime") for end in ("", "_low", "_high")}
        flags = {"learned": True, "saturated": False, "recommended": False, "ceiling": self.method}
        return (performance(self.roc) if self.roc else exact) | flags


def read_ideal(observer: Ideal, images: ImageSet, *, is_required: bool) -> tuple[dict[str, Any], Scores | None]:
    """Its record, and its scores if it is sampled. Unless it `is_required`, chains that have not mixed leave a note."""
    try:
        fitted = observer.replace().fit(images)
    except NoIdeal as error:
        return {"method": BOUND, "note": str(error)}, None
    try:
        return fitted.record, fitted.score(images) if fitted.record["method"] == SAMPLED else None
    except NoIdeal as error:
        if is_required:
            raise
        return {"method": BOUND, "note": str(error)}, None
