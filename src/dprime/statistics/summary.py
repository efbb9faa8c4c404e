"""Results as the cells of a table's row, the same for every command and study."""

import math
from collections.abc import Mapping
from dataclasses import asdict, replace
from statistics import harmonic_mean
from typing import Any

import numpy as np

from dprime.core.scores import Scores
from dprime.errors import DprimeError
from dprime.statistics.comparison import contrast, growth_needed, verdict
from dprime.statistics.delong import Placements, placements
from dprime.statistics.roc import Roc, roc, to_dprime

MARGIN = 0.05
ALPHA = 0.05  # the chance that any of a study's intervals of a change misses its truth


def placements_of(scores: Scores) -> Placements:
    if not scores.twins:
        return roc(scores.label, scores.score, clusters=scores.case).cases
    assert scores.case is not None
    clusters = np.unique(scores.case[: len(scores.case) // 2], return_inverse=True)[1]
    if not clusters.max():
        raise DprimeError("An interval needs two independent cases or more.")
    return replace(placements(*scores.by_class(), twins=True), clusters=np.tile(clusters, 2))


def roc_of(scores: Scores, level: float = 0.95) -> Roc:
    return Roc.of(placements_of(scores), level=level)


def corrected_level(comparisons: int, spent: float = 0.0) -> float:
    """At which all of a study's comparisons hold together (Bonferroni). `spent` is the error that early looks took."""
    return 1 - (ALPHA - min(spent, ALPHA / 2)) / max(1, comparisons)


def validation_summary(scores: Scores) -> dict[str, Any]:
    """An observer has learned if its validation AUC is clearly above chance.

    It was chosen as the best of several on these same cases, so the bar is a 99% interval.
    """
    result = roc_of(scores if scores.twins else replace(scores, case=None), 0.99)
    return {"validation_auc": result.auc, "learned": result.auc_low > 0.5}


def performance(curve: Roc) -> dict[str, Any]:
    return {
        "auc": curve.auc,
        "auc_low": curve.auc_low,
        "auc_high": curve.auc_high,
        "dprime": curve.dprime,
        "dprime_low": min(to_dprime(curve.auc_low), curve.dprime),
        "dprime_high": max(to_dprime(curve.auc_high), curve.dprime),
        "n_absent": len(curve.cases.absent),
        "n_present": len(curve.cases.present),
    }


def judged(
    first: Roc,
    second: Roc,
    margin: float,
    *,
    paired: bool = True,
    learned: tuple[bool, bool] = (True, True),
    level: float = 0.95,
    regions: int = 1,
) -> dict[str, Any]:
    """The first against the second. `learned` says of each whether its observer and its restorer have learned.

    Where the observer learned on the second and does worse on the first, that stands even if it is at chance there:
    such images have lost the signal. Any other verdict needs both to have learned. An image may hold several `regions`.
    """
    difference, change = contrast(first, second, level, paired=paired)
    word = verdict(difference, change, margin)
    if not (all(learned) or (learned[1] and word == "worse")):
        word = "undecided"
    is_open = all(learned) and word == "undecided"
    growth = growth_needed(first, second, margin, paired=paired, level=level) if is_open else None
    return asdict(difference) | {
        "dprime_change": change.estimate,
        "dprime_change_low": change.low,
        "dprime_change_high": change.high,
        "verdict": word,
        **_cases_needed(first, second, growth, regions),
        "level": level,
        "paired": paired,
        "saturated": first.saturated or second.saturated,
    }


def _cases_needed(first: Roc, second: Roc, growth: float | None, regions: int) -> dict[str, int | None]:
    """In what the user counts: images or rows, whatever clusters they form. It is rounded up to two figures."""

    def grown(cases: float) -> int | None:
        step = 10 ** max(0, int(math.log10(growth * cases)) - 1) if growth else 0
        return step * math.ceil(growth * cases / step) if growth else None

    sizes = [len(each) / regions for roc in (first, second) for each in (roc.cases.absent, roc.cases.present)]
    in_all = math.ceil(sum(sizes) / 2)
    return {"cases_needed": grown(harmonic_mean(sizes)), "cases_in_all": in_all, "cases_needed_in_all": grown(in_all)}


def in_words(row: Mapping[str, Any]) -> str:
    """The verdict of a row of comparisons."""
    if row["verdict"] == "equivalent":
        return "equivalent within the margin"
    if row["verdict"] != "undecided" or row.get("n_readers"):  # for humans, more readers may decide it too
        return row["verdict"]
    if row["cases_needed"]:
        needed, given = int(row["cases_needed_in_all"]), int(row["cases_in_all"])
        return f"undecided; about {needed:,} cases like these {given:,} would decide it"
    if str(row["saturated"]) == "True":
        return "undecided; more cases are unlikely to decide it, so try a fainter signal"
    return "undecided; more cases are unlikely to decide it"
