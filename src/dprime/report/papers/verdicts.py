"""From a claim's tests to one of: holds, does not hold, inconclusive."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from dprime.report.tables.results import Results
from dprime.statistics.comparison import Change

ALPHA = 0.05  # shared among all the tests of a study (Bonferroni)
Expectation = Literal["higher", "lower", "no higher", "no lower", "same"]
HOLDS, FAILS, OPEN = "holds", "does not hold", "inconclusive"


@dataclass(frozen=True)
class Contrast:
    """One quantity against another, as a relative change with an interval at any level."""

    label: str
    change: Callable[[float], Change]
    expected: Expectation
    learned: bool = True
    saturated: bool = False


@dataclass(frozen=True)
class Claim:
    section: str
    text: str
    contrasts: Callable[[Results], Iterable[Contrast]]
    needs: str = ""  # what must have run, said when it has not
    in_some_cases: bool = False  # one contrast is enough, instead of all
    if_it_fails: str = ""  # what a failure would mean, where that is easy to misread


def decide(change: Change, expected: Expectation, margin: float) -> str:
    """A rise is shown by an interval above zero, and its absence by one under the margin. A large p shows neither."""
    rise, no_rise = change.low > 0, change.high < margin
    fall, no_fall = change.high < 0, change.low > -margin
    shown, refuted = {
        "higher": (rise, no_rise),
        "lower": (fall, no_fall),
        "no higher": (no_rise, rise),
        "no lower": (no_fall, fall),
        "same": (no_rise and no_fall, rise or fall),
    }[expected]
    return HOLDS if shown else FAILS if refuted else OPEN


def judge(claims: Sequence[Claim], results: Results) -> Iterator[dict[str, object]]:
    all_contrasts = [list(claim.contrasts(results)) for claim in claims]
    level = 1 - ALPHA / max(1, sum(map(len, all_contrasts)))
    for claim, contrasts in zip(claims, all_contrasts, strict=True):
        usable = [(each, each.change(level)) for each in contrasts if each.learned]
        decisions = [decide(change, each.expected, results.margin) for each, change in usable]
        decisive, unanimous = (HOLDS, FAILS) if claim.in_some_cases else (FAILS, HOLDS)
        # A contrast that has not learned can settle nothing, and so it keeps "all" and "none" open.
        complete = bool(contrasts) and len(usable) == len(contrasts)
        verdict = decisive if decisive in decisions else unanimous if complete and OPEN not in decisions else OPEN
        evidence = (
            _evidence(usable, decisions, verdict, len(contrasts) - len(usable))
            if contrasts
            else f"Not tested: it needs {claim.needs}."
        )
        if verdict == FAILS and all(each.expected in ("higher", "lower") for each in contrasts):
            evidence += f" Where it fails, any change that way is under the margin of {results.margin:.0%}."
        if verdict == FAILS and claim.if_it_fails:
            evidence += f" {claim.if_it_fails}"
        yield {"claim": claim.text, "verdict": verdict, "evidence": evidence, "section": claim.section, "level": level}


def _evidence(usable: list[tuple[Contrast, Change]], decisions: list[str], verdict: str, unlearned: int) -> str:
    """The tally, then the contrasts that the verdict rests on: all of a few, or the two extremes of many."""
    words = {HOLDS: "for", FAILS: "against", OPEN: "undecided"}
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
    if change.low > 1:
        return "{:.3g} times ({:.3g} to {:.3g})".format(*(1 + value for value in change))
    digits = 1 if abs(change.high - change.low) > 0.004 else 2
    estimate, low, high = (f"{100 * value:+z.{digits}f}" for value in change)
    return f"{estimate}% ({low} to {high})"
