"""The contrasts that claims are made of: in d', in a fidelity measure, or in a covariance's spectrum."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from dprime.report.papers.verdicts import Contrast, Expectation
from dprime.report.tables.results import Outcome, Results, Version
from dprime.statistics.comparison import dprime_change, fieller
from dprime.statistics.spread import Spread


def label[Measured: (Outcome, Version)](quantity: str, first: Measured, second: Measured) -> str:
    """Such as "rho d′, srcnn against lr (signal length 7)": what differs, then what the two share."""

    def words(each: Measured) -> list[str]:
        return [each.images, *(f"{name.replace('_', ' ')} {value}" for name, value in each.variables.items())]

    shared = [word for word in words(first) if word in words(second)]
    a, b = (", ".join(word for word in words(each) if word not in shared) for each in (first, second))
    return f"{quantity}, {a} against {b}" + (f" ({', '.join(shared)})" if shared else "")


def in_dprime(first: Outcome, second: Outcome, expected: Expectation) -> Contrast:
    # A network that never improved on its linear start is that observer again, and no evidence of its own.
    text = label(f"{first.observer} d′", first, second)
    if any(each.record.get("kept_step") == 0 for each in (first, second)):
        text += ", where the network kept its linear start"
    return Contrast(
        text,
        partial(dprime_change, first.roc, second.roc),
        expected,
        first.learned and second.learned,
        first.roc.saturated or second.roc.saturated,
        between_restorers(first, second),
        (first, second),
    )


def between_restorers(first: Outcome, second: Outcome) -> Spread:
    """Of the relative change in d'."""
    ours, theirs = (each.restorer_spreads.get("dprime", Spread()) for each in (first, second))
    base = second.roc.dprime or math.inf
    return ours.plus(theirs.times((first.roc.dprime / base) ** 2)).times(1 / base**2)


def _of_log_ratio[Measured: (Outcome, Version)](quantity: str, first: Measured, second: Measured) -> Spread:
    """Between the trainings of the restorers."""
    ours, theirs = (each.restorer_spreads.get(quantity, Spread()) for each in (first, second))
    return ours.plus(theirs)


def in_fidelity(first: Version, second: Version, expected: Expectation, measure: str = "mse") -> Contrast:
    a, b = first.fidelity[measure], second.fidelity[measure]
    spread = np.cov(a, b) / len(a)  # the same cases, so paired
    return Contrast(
        label(measure.upper(), first, second),
        partial(fieller, a.mean(), b.mean(), spread[0, 0], spread[1, 1], spread[0, 1]),
        expected,
        first.learned and second.learned,
        retrained=_of_log_ratio(measure, first, second),
        is_ratio=True,
        has_margin=measure == "mse",
    )


def in_decay(first: Outcome, second: Outcome, expected: Expectation) -> Contrast:
    """From n images, each singular value has a relative variance of about 2 / n.

    Two versions share their backgrounds, so treating them as independent errs on the wide side.
    """
    a, b = first.decay, second.decay
    variance = 4 / (first.outputs.cases if first.outputs else first.record["training_images"])
    return Contrast(
        label("Largest over median singular value", first, second),
        partial(fieller, a, b, variance * a * a, variance * b * b, 0.0),
        expected,
        first.learned and second.learned,
        retrained=_of_log_ratio("decay", first, second),
        is_ratio=True,
    )


def restored[Measured: (Outcome, Version)](measured: Iterable[Measured]) -> list[Measured]:
    return [each for each in measured if each.images not in ("hr", "lr")]


def against_lr(
    results: Results,
    outcomes: Iterable[Outcome],
    expected: Expectation,
    contrast: Callable[[Outcome, Outcome, Expectation], Contrast] = in_dprime,
) -> Iterator[Contrast]:
    """Each of the restored `outcomes` against the same observer on lr."""
    for outcome in restored(outcomes):
        if lr := results.partner(outcome, "lr"):
            yield contrast(outcome, lr, expected)


def series[Measured: (Outcome, Version)](
    measured: Sequence[Measured], variable: str, *, ignoring: str = ""
) -> list[list[Measured]]:
    """Groups that differ in `variable` alone, each in its order."""
    groups: dict[object, list[Measured]] = defaultdict(list)
    for each in measured:
        if variable in each.variables:
            rest = tuple(item for item in each.variables.items() if item[0] not in (variable, ignoring))
            groups[each.images, getattr(each, "observer", None), rest].append(each)
    return [sorted(group, key=lambda each: each.variables[variable]) for group in groups.values() if len(group) > 1]


def stepwise[Measured: (Outcome, Version)](
    measured: Sequence[Measured], variable: str
) -> list[tuple[Measured, Measured]]:
    """Each value of `variable` with the one before."""
    return [(later, earlier) for group in series(measured, variable) for earlier, later in pairwise(group)]


def end_to_end[Measured: (Outcome, Version)](
    measured: Sequence[Measured], variable: str, *, ignoring: str = ""
) -> list[tuple[Measured, Measured]]:
    """The highest value of `variable` with the lowest."""
    return [(group[-1], group[0]) for group in series(measured, variable, ignoring=ignoring)]
