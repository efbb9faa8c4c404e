"""The rows of each table, from a study's results. docs/outputs.md describes the columns."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from dprime.evaluation.ceiling import BOUND, IDEAL, MEASUREMENT
from dprime.report.papers.published import PUBLISHED
from dprime.report.tables.results import Outcome, Results
from dprime.statistics.normal import critical_z
from dprime.statistics.summary import performance

Rows = Iterator[dict[str, Any]]


def condition(outcome: Outcome) -> dict[str, Any]:
    return {"images": outcome.images, "observer": outcome.observer, **outcome.variables}


def _performance(outcome: Outcome) -> dict[str, Any]:
    return performance(outcome.roc) | {"learned": outcome.learned, "saturated": outcome.roc.saturated}


def _amplitude(outcome: Outcome) -> dict[str, Any]:
    """A search's AUC depends on it, and search.csv has the AUC at another."""
    if outcome.search and outcome.search.version["inserted"]:
        return {"amplitude": outcome.search.unit}
    return {}


def detection(results: Results) -> Rows:
    for outcome in results.outcomes:
        record = outcome.record
        repeated = [each for each in results.repeats if condition(each) == condition(outcome)]
        aucs = [roc.auc for each in repeated for roc in each.trainings or [each.roc]]
        yield (
            condition(outcome)
            | outcome.cells
            | _amplitude(outcome)
            | _performance(outcome)
            | (outcome.ceiling.cells(outcome.roc) if outcome.ceiling else {})
            | {
                "recommended": outcome.observer == results.recommended,
                "auc_training_sd": np.std(aucs, ddof=1) if len(aucs) > 1 else None,
                "validation_auc": record.get("validation_auc"),
                "best_depth": results.best_depth(outcome) is outcome,
                "chosen_lambda": record["lambdas"][record["chosen"]] if record.get("lambdas") else None,
                "chosen_blocks": record.get("network", {}).get("blocks"),
                "kept_step": record.get("kept_step"),
                "scores": outcome.file,
                "scores_column": outcome.column,
            }
        )
    yield from _ideal_rows(results)


def _ideal_rows(results: Results) -> Rows:
    """Each has the variables that all results on its measurement share."""
    sharing = defaultdict(list)
    for outcome in results.outcomes:
        if outcome.ceiling and outcome.ceiling.method != BOUND:
            sharing[id(outcome.ceiling)].append(outcome)
    for first, *others in sharing.values():
        variables = results.version_of(first).variables.items()
        shared = {name: value for name, value in variables if all(each.variables.get(name) == value for each in others)}
        assert first.ceiling
        yield {"images": MEASUREMENT, "observer": IDEAL} | shared | first.cells | first.ceiling.row()


def repeats(results: Results) -> Rows:
    for outcome in results.repeats:
        yield condition(outcome) | {"repeat": outcome.repeat + 1} | _performance(outcome)


def compared(results: Results) -> Iterator[tuple[Outcome, Outcome]]:
    """Each outcome with the same observer's on lr and on hr."""
    for first in results.outcomes:
        for reference in results.references(first.images):
            if second := results.partner(first, reference):
                yield first, second


def comparisons(results: Results) -> Rows:
    for first, second in compared(results):
        names = {"observer": first.observer, "first": first.images, "second": second.images}
        flag = {"recommended": first.observer == results.recommended}
        yield names | first.variables | results.judged(first, second) | flag


def fidelity(results: Results) -> Rows:
    for each in results.image_sets:
        row = {"images": each.images, **each.variables}
        for measure, values in each.fidelity.items():
            mean, sd = values.mean(), values.std(ddof=1)
            half_width = critical_z(0.95) * sd / len(values) ** 0.5
            row |= {
                measure: mean,
                f"{measure}_sd": sd,
                f"{measure}_low": mean - half_width,
                f"{measure}_high": mean + half_width,
            }
        if each.fidelity:
            yield row | {"n_images": len(each.fidelity["mse"]), "learned": each.learned}


def published(results: Results) -> Rows:
    for each in results.image_sets:
        for measure, values in each.fidelity.items():
            if printed := PUBLISHED.get((results.study, each.images, measure)):
                ours = {
                    "images": each.images,
                    **each.variables,
                    "measure": measure,
                    "ours": values.mean(),
                    "ours_sd": values.std(ddof=1),
                }
                yield ours | dict(zip(("published", "published_sd", "source"), printed, strict=True))


def spectra(results: Results) -> Rows:
    for outcome in results.outcomes:
        if outcome.spectrum is not None and (count := len(outcome.spectrum)):  # a user's own score has none
            # Spectra are smooth, and thousands of rows for each would make this the one large table.
            for index in np.unique(np.r_[:64, np.linspace(0, count - 1, 128).round()].clip(max=count - 1)).astype(int):
                yield condition(outcome) | {"index": int(index) + 1, "singular_value": outcome.spectrum[index]}


def frequencies(results: Results) -> Rows:
    for each in results.image_sets:
        for frequency, nps, transfer in each.frequencies:
            measured = {"nps": nps, "transfer": None if np.isnan(transfer) else transfer}
            yield {"images": each.images, **each.variables, "frequency": frequency, "per": "pixel"} | measured


def training(results: Results) -> Rows:
    for each in results.image_sets:
        for point in each.record.get("curves", []):
            yield {"images": each.images, "observer": None, **each.variables, **point}
    for outcome in results.outcomes:
        for point in outcome.record.get("curves", []):
            yield condition(outcome) | point


ROWS = {
    rows.__name__: rows
    for rows in (detection, repeats, comparisons, fidelity, published, spectra, frequencies, training)
}
