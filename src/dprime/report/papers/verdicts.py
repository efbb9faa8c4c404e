"""From a claim's tests to its verdict."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from dprime.report.tables.results import Outcome, Results
from dprime.statistics.comparison import Change
from dprime.statistics.spread import Spread, widened

Expectation = Literal["higher", "lower", "no higher", "no lower", "same"]
HOLDS, FAILS, NEGLIGIBLE, OPEN, UNTESTED = "holds", "does not hold", "negligible", "inconclusive", "not tested"
LARGEST_LOG = 700  # a float cannot hold the exponential of much more


@dataclass(frozen=True)
class Contrast:
    """One quantity against another, as a relative change with an interval at any level."""

    label: str
    change: Callable[[float], Change]
    expected: Expectation
    learned: bool = True
    saturated: bool = False
    retrained: Spread = field(default_factory=Spread)  # of the change, between the trainings of the restorers
    outcomes: tuple[Outcome, Outcome] | None = None  # if it is a change in d', which a table may show too
    has_margin: bool = True  # a share of a PSNR, or of an SSIM near 1, says nothing of a change's size
    is_ratio: bool = False  # of two positive quantities. `retrained` is then of that ratio's logarithm

    def interval(self, level: float) -> Change:
        change = self.change(level)
        if not self.is_ratio or not change.low > -1:
            return Change(change.estimate, *widened(*change, self.retrained, level))
        estimate, low, high = map(math.log1p, change)
        limits = widened(estimate, low, high, self.retrained, level)
        return Change(change.estimate, *(math.expm1(each) if each < LARGEST_LOG else math.inf for each in limits))


@dataclass(frozen=True)
class Claim:
    section: str
    text: str
    contrasts: Callable[[Results], Iterable[Contrast]]
    needs: str = ""  # what must have run, said when it has not
    in_some_cases: bool = False  # one contrast is enough, instead of all
    if_it_fails: str = ""  # what a failure would mean, where that is easy to misread


def decide(change: Change, expected: Expectation, margin: float) -> str:
    """The size comes first: a change that is shown to lie within the margin is none, on either side of zero."""
    if expected == "same":
        sides = {decide(change, each, margin) for each in ("no higher", "no lower")}
        return FAILS if FAILS in sides else OPEN if OPEN in sides else HOLDS
    estimate, low, high = change
    if expected in ("lower", "no lower"):
        estimate, low, high = -estimate, -high, -low
    if expected.startswith("no "):
        return HOLDS if high < margin else FAILS if low > 0 and estimate > margin else OPEN
    if -margin < low and high < margin:
        return NEGLIGIBLE
    return HOLDS if low > 0 else FAILS if high < 0 else OPEN


def judge(claims: Sequence[Claim], results: Results) -> Iterator[dict[str, object]]:
    for claim in claims:
        verdict, evidence = UNTESTED, f"It needs {claim.needs}."
        if contrasts := list(claim.contrasts(results)):
            usable = [(each, each.interval(results.level)) for each in contrasts if each.learned]
            decisions = [decide(change, each.expected, results.margin * each.has_margin) for each, change in usable]
            unlearned = len(contrasts) - len(usable)
            verdict = _together([*decisions, *[OPEN] * unlearned], claim.in_some_cases)
            evidence = _evidence(usable, decisions, verdict, unlearned)
            if verdict == FAILS and claim.if_it_fails:
                evidence += f" {claim.if_it_fails}"
            if results.paper_share < 1:
                evidence += f" It ran with as few as {100 * results.paper_share:.2g}% of the paper preset's images."
        row = {"claim": claim.text, "verdict": verdict, "evidence": evidence, "section": claim.section}
        yield row | {"level": results.level, "paper_share": results.paper_share}


def _together(decisions: Sequence[str], in_some_cases: bool) -> str:
    """One contrast can refute a claim about all cases, or prove one about some."""
    order = (HOLDS, OPEN, NEGLIGIBLE, FAILS) if in_some_cases else (FAILS, OPEN, NEGLIGIBLE, HOLDS)
    return min(decisions, key=order.index)


def _evidence(usable: list[tuple[Contrast, Change]], decisions: list[str], verdict: str, unlearned: int) -> str:
    """The tally, then the contrasts that the verdict rests on: all of a few, or the two extremes of many."""
    words = {HOLDS: "for", FAILS: "against", NEGLIGIBLE: "within the margin", OPEN: "undecided"}
    tally = [f"{decisions.count(decision)} {word}" for decision, word in words.items() if decision in decisions]
    if unlearned:
        tally.append(f"{unlearned} left out because a network or observer has not learned")
    shown = usable
    if len(usable) > 3:
        agreeing = [pair for pair, decision in zip(usable, decisions, strict=True) if decision == verdict] or usable
        agreeing.sort(key=lambda pair: pair[1].estimate)
        shown = agreeing if len(agreeing) < 3 else [agreeing[0], agreeing[-1]]
    details = [
        f"{each.label}: {percent(change)}{', at a saturated AUC' if each.saturated else ''}." for each, change in shown
    ]
    return " ".join([f"Tests: {', '.join(tally)}.", *details])


def percent(change: Change) -> str:
    if not math.isfinite(change.high):
        return "no bound on the change"
    if change.estimate > 2 and change.low > -1:  # thousands of per cent are hard to read
        to_three_digits = (float(f"{1 + value:.3g}") for value in change)
        return "{:,g} times ({:,g} to {:,g})".format(*to_three_digits)
    digits = 1 if abs(change.high - change.low) > 0.004 else 2
    estimate, low, high = (f"{100 * value:+z.{digits}f}" for value in change)
    return f"{estimate}% ({low} to {high})"
