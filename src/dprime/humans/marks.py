"""Answers, marked against the truth."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dprime.errors import DprimeError
from dprime.humans.answers import FINISHED, Reader, readers_of
from dprime.humans.study import ReaderStudy
from dprime.io.rated import Rated, rated_rows
from dprime.io.ratings import as_forced, left_out
from dprime.io.records import Settings
from dprime.statistics.jackknife import Merit, Whole, jackknife_auc, jackknife_pc


def mark(study: ReaderStudy, reader: Reader, trial: int) -> Settings:
    """A row of the export. In forced choice the case is the present one, and the rating is for its side."""
    showing, answer = reader.order[trial], reader.answers[trial]
    cases = [study.cases[index] for index in showing.cases]
    case = max(cases, key=lambda each: each.label)
    called = bool(cases[answer["choice"]].label if study.method == "2afc" else answer["choice"])
    click, found = answer["click"], None
    if case.location:
        found = bool(called and click and math.dist(click, case.location) <= case.tolerance)
    return {
        "reader": reader.name,
        "treatment": study.versions[showing.version]["name"],
        "case": f"{('absent', 'present')[case.label]} {case.number}",
        "truth": case.label,
        "rating": answer["confidence"] * (1 if called else -1),
        "correct": called == case.label,
        "found": found,
        "x": click and click[1],
        "y": click and click[0],
        "seconds": answer["seconds"],
        "session": showing.session,
        "trial": trial + 1,
        "in_view": answer["in_view"],
    }


def marks(study: ReaderStudy, reader: Reader) -> Iterator[tuple[int, int, Settings]]:
    """Of each scored answer: its version, its place among the study's trials, and its row."""
    places = {max(trial): place for place, trial in enumerate(study.trials)}
    for trial, showing in enumerate(reader.order[: len(reader.answers)]):
        if showing.session:
            place = places[max(showing.cases)]
            yield showing.version, place, mark(study, reader, trial) | {"cluster": study.record["clusters"][place]}


@dataclass
class Marked:
    """One observer's reading of one version, a value a trial. A model may lack the last two."""

    forced: bool
    labels: Whole
    clusters: Whole
    count: int  # of clusters, read or not
    ratings: NDArray[np.float64]
    correct: NDArray[Any] | None = None
    found: NDArray[np.bool_] | None = None

    @cached_property
    def merits(self) -> dict[str, Merit]:
        """In forced choice, the proportion correct is the AUC."""
        common = self.clusters, self.count
        if self.forced:
            return {"auc": jackknife_pc(self.labels, (1 + np.sign(self.ratings)) / 2, *common)}
        merits = {"auc": jackknife_auc(self.labels, self.ratings, *common)}
        if self.correct is not None:
            merits["pc"] = jackknife_pc(self.labels, self.correct, *common)
        if self.found is not None:
            merits["lroc_area"] = jackknife_auc(self.labels, self.localised, *common)
        return merits

    @property
    def localised(self) -> NDArray[np.float64]:
        """Ratings, in which a lesion that was not pointed at ranks last."""
        return np.where((self.labels == 0) | np.asarray(self.found), self.ratings, -np.inf)


def marked(study: ReaderStudy, reader: Reader) -> list[Marked]:
    """Of a reader who has finished: each version."""
    rows = [row for *_, row in sorted(marks(study, reader), key=lambda each: each[:2])]
    truth, ratings, correct, found = (
        np.array([row[key] or 0 for row in rows]).reshape(len(study.versions), -1)
        for key in ("truth", "rating", "correct", "found")
    )
    clusters = np.array(study.record["clusters"])
    return [
        Marked(
            study.method == "2afc",
            truth[version],
            clusters,
            clusters.max() + 1,
            ratings[version].astype(float),
            correct[version].astype(bool),
            found[version].astype(bool) if study.record["localise"] else None,
        )
        for version in range(len(study.versions))
    ]


def stacked(readings: Sequence[Marked], measure: str) -> Merit:
    return Merit.stack([each.merits[measure] for each in readings])


def class_sizes(reading: Marked) -> dict[str, int]:
    present = int(reading.labels.sum())
    return {"n_absent": present if reading.forced else len(reading.labels) - present, "n_present": present}


def answer_rows(study: ReaderStudy) -> list[Settings]:
    """The export: a row for each scored answer."""
    return [row | {"reader_status": reader.status} for reader in readers_of(study) for *_, row in marks(study, reader)]


def rated(folder: Path) -> Rated:
    """Of the readers who have finished, and are not set aside. The export gives the same."""
    study = ReaderStudy(folder)
    readers = readers_of(study)
    if not (counted := [reader for reader in readers if reader.status == FINISHED]):
        raise DprimeError(f"No reader has finished {folder} yet, but for any who are set aside.")
    rows = pd.DataFrame(
        row for reader in counted for *_, row in sorted(marks(study, reader), key=lambda each: each[:2])
    )
    rows = rows.astype({"cluster": str, "rating": float, "correct": float, "found": float})
    rows = rows.assign(answer=(rows["rating"] > 0).astype(float)).drop(
        columns=[] if study.record["localise"] else "found"
    )
    result = rated_rows(as_forced(rows) if study.method == "2afc" else rows, forced=study.method == "2afc")
    result.notes[:0] = [left_out(reader.name, reader.status) for reader in readers if reader not in counted]
    return result
