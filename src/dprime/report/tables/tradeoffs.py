"""What each restorer does to PSNR, beside what it does to detection; and what else must be said of it."""

from collections.abc import Iterator
from typing import Any

from dprime.evaluation.ceiling import MEASUREMENT
from dprime.report.tables.results import Outcome, Results, Version
from dprime.report.tables.rows import Rows, condition
from dprime.statistics.normal import critical_z

WEIGHT = "detection_weight"


def traded(results: Results) -> Iterator[tuple[Outcome, str, Outcome]]:
    """Each outcome on restored images, with the name of a reference, and that reference."""
    for outcome in results.outcomes:
        if not results.version_of(outcome).record or outcome.search:
            continue
        references = {"lr": results.partner(outcome, "lr"), "best_lr": best_lr(results, outcome)}
        if outcome.variables.get(WEIGHT):
            unweighted = results.where(outcome.images, outcome.observer, **outcome.variables | {WEIGHT: 0})
            references["mse_only"] = unweighted[0] if unweighted else None
        yield from ((outcome, name, other) for name, other in references.items() if other)


def tradeoffs(results: Results) -> Rows:
    for outcome, name, other in traded(results):
        yield (
            condition(outcome)
            | {"against": name, "against_images": other.images, "against_observer": other.observer}
            | _psnr(results.version_of(outcome), results.version_of(other))
            | {"auc": outcome.roc.auc, "auc_low": outcome.roc.auc_low, "auc_high": outcome.roc.auc_high}
            | results.judged(outcome, other)
        )


def best_lr(results: Results, outcome: Outcome) -> Outcome | None:
    """The best, on validation data, of all observers of the same task's lr images, if `lr_wide` is among them.

    The ideal observer of that window is at least as good, and no observer of the restored crop can beat it.
    """
    task = results.version_of(outcome).variables.items()
    candidates = [
        each
        for each in (*results.where("lr"), *results.where("lr_wide"))
        if each.variables.get("trained_on") != "hr" and results.version_of(each).variables.items() <= task
    ]
    if not any(each.images == "lr_wide" for each in candidates):
        return None
    return max(candidates, key=lambda each: each.record["validation_auc"])


def notes(results: Results) -> Rows:
    for each in results.image_sets:
        for note in each.record.get("notes", []):
            yield {"images": each.images, **each.variables, "note": note}
    for note in dict.fromkeys(each.ceiling.note for each in results.outcomes if each.ceiling and each.ceiling.note):
        yield {"images": MEASUREMENT, "note": note}
    stopped = {each.images: each.outputs.cases for each in results.outcomes if each.outputs}
    for images, cases in stopped.items():
        if cases < max(stopped.values()) and not any(each.variables for each in results.outcomes):
            note = f"Its verdict was plain after {2 * cases:,} test images, so it restored no more (see 'stop_early')."
            yield {"images": images, "note": note}


def _psnr(first: Version, second: Version) -> dict[str, Any]:
    cases = min(len(each.fidelity["psnr"]) for each in (first, second))  # one may have been stopped early
    gains = first.fidelity["psnr"][:cases] - second.fidelity["psnr"][:cases]
    change, half_width = gains.mean(), critical_z(0.95) * gains.std(ddof=1) / len(gains) ** 0.5
    return {
        "psnr": first.fidelity["psnr"].mean(),
        "psnr_change": change,
        "psnr_change_low": change - half_width,
        "psnr_change_high": change + half_width,
    }
