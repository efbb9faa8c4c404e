"""The rows of the search tables. docs/outputs.md describes the columns."""

from typing import Any

import numpy as np

from dprime.report.papers.published import PUBLISHED_SEARCH
from dprime.report.tables.results import Outcome, Results
from dprime.report.tables.rows import Rows, condition
from dprime.statistics.search import Estimate

FALSE_ALARM_RATES = np.r_[0, np.geomspace(0.005, 1, 24)]


def amplitude_ratio(results: Results, outcome: Outcome, ideal: str = "ideal") -> Estimate | None:
    """The ideal observer's matched amplitude on hr over this one's. None unless that observer is truly ideal."""
    references = [each for each in results.where("hr", ideal) if each.variables.items() <= outcome.variables.items()]
    best = references[0].search if references else None
    if best and best.version["known"] and best.amplitude and outcome.search and outcome.search.amplitude:
        return best.amplitude / outcome.search.amplitude
    return None


def _with_interval(name: str, estimate: Estimate | None) -> dict[str, Any]:
    values = (estimate.value, *estimate.interval()) if estimate else (None,) * 3
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))


def search(results: Results) -> Rows:
    for outcome in results.outcomes:
        if not (searched := outcome.search):
            continue
        trials, matched = searched.trials, searched.amplitude
        at = np.log(matched.value / searched.unit) if matched else 0.0
        row = condition(outcome) | {
            name: np.interp(at, np.log(trials.gains), [each[name] for each in searched.measures])
            for name in searched.measures[0]
        }
        reference = searched.unit if searched.version["inserted"] else None
        row |= _with_interval("amplitude", matched) | ({} if matched else {"amplitude": reference})
        for suffix in ("", "_max"):
            ratio = amplitude_ratio(results, outcome, f"ideal{suffix}")
            row |= _with_interval(f"amplitude_ratio{suffix}", ratio) | _with_interval(
                f"efficiency{suffix}", ratio**2 if ratio else None
            )
        dprimes = outcome.record.get("known_location_dprimes", [])
        notes = {
            "from random weights": outcome.from_random_weights,
            "has not learned": not outcome.learned,
            "did not reach the matched PC": searched.target and not matched,
            "not ideal on these images": outcome.observer.startswith("ideal") and not searched.version["known"],
        }
        yield row | {
            "matched_pc": searched.target,
            "reference_amplitude": reference,
            "known_location_dprime": dprimes[0] / (reference or 1) if len(dprimes) == 1 else None,
            "noise_exponent": searched.version["exponent"],
            "n_absent": int((trials.labels == 0).sum()),
            "n_present": int((trials.labels == 1).sum()),
            "learned": outcome.learned,
            "published": PUBLISHED_SEARCH.get(results.study, {}).get(
                (outcome.variables.get("signal", ""), outcome.observer)
            ),
            "note": "; ".join(note for note, applies in notes.items() if applies),
        }


def search_curves(results: Results) -> Rows:
    for outcome in results.outcomes:
        if not (searched := outcome.search):
            continue
        trials = searched.trials
        for gain, measures in zip(trials.gains, searched.measures, strict=True):
            yield condition(outcome) | {
                "curve": "pc",
                "x": gain * searched.unit,
                "y": measures["pc"],
                "y_low": measures["pc_low"],
                "y_high": measures["pc_high"],
            }
        scores = searched.localised(trials.reference)
        absent, present = np.sort(scores[trials.labels == 0])[::-1], scores[trials.labels == 1]
        for threshold in np.unique(np.r_[absent, -np.inf][(FALSE_ALARM_RATES * len(absent)).astype(int)])[::-1]:
            yield condition(outcome) | {
                "curve": "lroc",
                "x": (absent > threshold).mean(),
                "y": (present > threshold).mean(),
            }


SEARCH_ROWS = {"search": search, "search_curves": search_curves}
