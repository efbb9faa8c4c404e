"""The rows that human readers add to the tables. docs/reader-studies.md describes the columns."""

import math
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any

import numpy as np

from dprime.core.words import counted
from dprime.humans.marks import Marked, class_sizes, marks
from dprime.report.papers.published import PUBLISHED_SEARCH
from dprime.report.tables.readings import Panel
from dprime.report.tables.rows import Rows
from dprime.statistics.comparison import Comparison, verdict
from dprime.statistics.jackknife import Merit
from dprime.statistics.mrmc import reader_mean, relative_change
from dprime.statistics.normal import density
from dprime.statistics.roc import SATURATED, roc, to_dprime
from dprime.statistics.search import pc_interval
from dprime.statistics.summary import corrected_level

LEFT_OUT = "left out: these readers saw other images than the present settings give"


def _condition(panel: Panel) -> dict[str, Any]:
    return {"images": panel.images, "observer": panel.observer, **panel.variables}


def _estimate(reading: Marked, measure: str) -> tuple[float, float, float]:
    """One observer's value and interval, by the methods that the other tables use."""
    merit = reading.merits[measure]
    if measure == "pc" or reading.forced:
        spread = float(np.linalg.norm(merit.errors))
        labels = np.arange(len(reading.labels)) % 2 if reading.forced else reading.labels
        return float(merit.value), *pc_interval(float(merit.value), np.array([-spread, spread]), labels)
    ratings = reading.ratings if measure == "auc" else reading.localised
    curve = roc(reading.labels, ratings, clusters=reading.clusters)
    return curve.auc, curve.auc_low, curve.auc_high


def _mean(panel: Panel, measure: str) -> tuple[float, float, float]:
    """Where readers are one, or do not vary at all, the interval is a single reader's."""
    mean = reader_mean(panel.merit(measure))
    if len(panel.readers) == 1 or not mean.standard_error:
        return _estimate(panel.readings[0], measure)
    return mean.value, *mean.interval((0, 1))


def _columns(reading: Marked, estimate: Callable[[str], Sequence[float]]) -> dict[str, float]:
    return {
        measure + end: value
        for measure in reading.merits
        for end, value in zip(("", "_low", "_high"), estimate(measure), strict=True)
    }


def _of_panel(panel: Panel) -> dict[str, Any]:
    return _columns(panel.readings[0], lambda measure: _mean(panel, measure)) | class_sizes(panel.readings[0])


def _dprime(panel: Panel, auc: float) -> float:
    """As for a model, an AUC of 0 or 1 counts as half a misordered pair from it."""
    sizes = class_sizes(panel.readings[0])
    half_pair = 0.5 / (sizes["n_present"] if panel.readings[0].forced else math.prod(sizes.values()))
    return to_dprime(min(max(auc, half_pair), 1 - half_pair))


def _is_saturated(panel: Panel) -> bool:
    return abs(float(panel.merit("auc").value.mean()) - 0.5) > SATURATED - 0.5


def _finite(row: dict[str, Any]) -> dict[str, Any]:
    return {key: None if isinstance(value, float) and math.isnan(value) else value for key, value in row.items()}


def detection(panels: Sequence[Panel]) -> Rows:
    for panel in (each for each in panels if each.readings):
        auc, low, high = _mean(panel, "auc")
        dprime = _dprime(panel, auc)
        yield (
            _condition(panel)
            | {"auc": auc, "auc_low": low, "auc_high": high, "dprime": dprime}
            | {"dprime_low": min(to_dprime(low), dprime), "dprime_high": max(to_dprime(high), dprime)}
            | class_sizes(panel.readings[0])
            | {"learned": panel.run.learned, "saturated": _is_saturated(panel), "n_readers": len(panel.readers)}
        )


def comparisons(panels: Sequence[Panel]) -> Rows:
    def as_dprime(panel: Panel) -> Merit:
        """To first order about the readers' mean."""
        auc = panel.merit("auc")
        dprime = _dprime(panel, mean := float(auc.value.mean()))
        slope = math.sqrt(2) / density(dprime / math.sqrt(2))
        return Merit(dprime + slope * (auc.value - mean), slope * auc.left_out)

    read = [each for each in panels if each.readings]
    pairs = [
        (first, second)
        for first in read
        for reference in first.run.references
        for second in read
        if second.study is first.study and second.images == reference
    ]
    level = corrected_level(len(pairs))
    for first, second in pairs:
        mean = reader_mean(first.merit("auc") - second.merit("auc"))
        # With no variation there is no test, and the two sides' own intervals bound the difference.
        (_, *one), (_, *other) = _mean(first, "auc"), _mean(second, "auc")
        low, high = mean.interval(level=level) if mean.standard_error else (one[0] - other[1], one[1] - other[0])
        difference = Comparison(mean.value, low, high, math.nan, mean.p)
        change = relative_change(as_dprime(first), as_dprime(second), level)
        if {0, 1} & {first.merit("auc").value.mean(), second.merit("auc").value.mean()}:
            change = change._replace(low=-math.inf, high=math.inf)  # an AUC of 1 puts no bound on d'
        learned = first.run.learned and second.run.learned
        is_open = not learned or len(first.readers) == 1  # one reader says nothing of readers at large
        yield (
            {"observer": first.observer, "first": first.images, "second": second.images, **first.variables}
            | _finite(vars(difference))
            | dict(zip(("dprime_change", "dprime_change_low", "dprime_change_high"), change, strict=True))
            | {
                "verdict": "undecided" if is_open else verdict(difference, change, first.margin),
                "level": level,
                "paired": True,
                "n_readers": len(first.readers),
                "learned": learned,
                "saturated": _is_saturated(first) or _is_saturated(second),
            }
        )


def _searchers(panels: Sequence[Panel]) -> list[Panel]:
    return [each for each in panels if each.readings and each.study.record["localise"] and not each.readings[0].forced]


def _reference(panel: Panel) -> float | None:
    searched = panel.run.models[0].search
    return searched.unit if searched and searched.version["inserted"] else None


def search(panels: Sequence[Panel]) -> Rows:
    for panel in _searchers(panels):
        yield (
            _condition(panel)
            | _of_panel(panel)
            | dict.fromkeys(("amplitude", "reference_amplitude"), _reference(panel))
            | {
                "learned": panel.run.learned,
                "published": PUBLISHED_SEARCH.get(panel.study.record["study"], {}).get(
                    (panel.variables.get("signal", ""), "humans")
                ),
                "note": f"{counted(len(panel.readers), 'reader')}, at the reference amplitude",
            }
        )


def search_curves(panels: Sequence[Panel]) -> Rows:
    """The readers' mean rates at each rating."""
    for panel in _searchers(panels):
        pc = dict(zip(("y", "y_low", "y_high"), _mean(panel, "pc"), strict=True))
        yield _condition(panel) | {"curve": "pc", "x": _reference(panel), **pc}
        ratings, labels = np.stack([each.localised for each in panel.readings]), panel.readings[0].labels
        for threshold in np.unique(np.r_[ratings[ratings > 0], 0])[::-1]:
            x, y = ((ratings[:, labels == label] > threshold).mean() for label in (0, 1))
            yield _condition(panel) | {"curve": "lroc", "x": x, "y": y}


def readers(panels: Sequence[Panel]) -> Rows:
    for panel in panels:
        record = panel.study.record
        shared = _condition(panel) | {"reader_study": panel.study.folder.name, "method": panel.study.method}
        if not panel.readings:
            yield shared | {"role": "mean", "note": LEFT_OUT}
            continue
        shown = {"window_low": record["window"][0], "window_high": record["window"][1], "zoom": record["zoom"]}
        yield (
            shared
            | {"role": "mean"}
            | _of_panel(panel)
            | {"n_readers": len(panel.readers), "learned": panel.run.learned}
            | shown
        )
        for reader, reading in zip(panel.readers, panel.readings, strict=True):
            rows = [row for version, _, row in marks(panel.study, reader) if version == panel.version]
            viewing = {
                key: "; ".join(dict.fromkeys(format(sitting[key], form) for sitting in reader.sittings))
                for key, form in (("display", ""), ("distance_cm", "g"), ("pixels_per_degree", ".1f"))
            }
            unseen = sum(not row["in_view"] for row in rows)
            yield (
                shared
                | {"role": "reader", "reader": reader.name}
                | _of_one(reading)
                | {"median_seconds": median(row["seconds"] for row in rows), **viewing, **shown}
                | {"note": f"had to scroll in {unseen} trials" if unseen else ""}
            )
        for model, reading in panel.models():
            row = shared | model.variables | {"observer": model.observer, "role": "model"} | _of_one(reading)
            for measure in (each for each in ("auc", "pc") if each in reading.merits):
                mean = reader_mean(panel.merit(measure, reading) - panel.merit(measure))
                values = mean.value, *mean.interval(), mean.p
                row |= dict(
                    zip((f"{measure}_difference{end}" for end in ("", "_low", "_high", "_p")), values, strict=True)
                )
            yield _finite(row) | {
                "learned": model.learned,
                "note": "from random weights" if model.from_random_weights else "",
            }


def _of_one(reading: Marked) -> dict[str, Any]:
    row: dict[str, Any] = _columns(reading, lambda measure: _estimate(reading, measure))
    if reading.correct is not None and not reading.forced:
        row |= {
            name: reading.correct[reading.labels == label].mean()
            for name, label in (("sensitivity", 1), ("specificity", 0))
        }
    return row | class_sizes(reading)


HUMAN_ROWS = {rows.__name__: rows for rows in (detection, comparisons, search, search_curves, readers)}
