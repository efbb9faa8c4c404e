"""Hallucination: the false alarms of an observer that was trained, and had its threshold set, on hr images."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from dprime.core.scores import Scores
from dprime.io.records import Settings
from dprime.io.score_files import read_score_file
from dprime.report.tables.rows import Rows
from dprime.statistics.rates import Calls, call_rate, excess, hallucination, threshold_at


@dataclass
class Reading:
    """One such observer on the test cases of one version."""

    row: Settings
    threshold: float
    scores: Scores
    baseline: str = "lr"  # what the study calls its lr images

    def calls(self, label: int) -> Calls:
        return self.scores.of_class(label).score > self.threshold

    def partner(self, readings: Sequence["Reading"], images: str) -> "Reading | None":
        images = self.baseline if images == "lr" else images
        for other in readings:
            same = (other.row["images"], other.row["observer"]) == (images, self.row["observer"])
            if same and other.row["variables"].items() <= self.row["variables"].items():
                return other
        return None


def read_readings(settings: Settings, folders: Sequence[Path]) -> Iterator[Reading]:
    by_name = {folder.stem: folder for folder in folders}
    for row in settings["rows"]:
        if "threshold" in row["steps"] and row["repeat"] == 0:
            validation, test = (
                read_score_file(by_name[row["steps"][key]] / "scores.csv") for key in ("threshold", "scores")
            )
            threshold = threshold_at(validation[row["observer"]].of_class(0).score, settings["false_alarm_rate"])
            yield Reading(row, threshold, test[row["column"]], settings["baseline"])


def false_alarms(readings: Sequence[Reading]) -> Rows:
    for reading in readings:
        row, absent = reading.row, reading.calls(0)
        found = {
            name: call_rate(reading.calls(label), reading.scores.of_class(label).case)
            for label, name in enumerate(("false_alarms", "hits"))
        }
        hr, lr = (reading.partner(readings, images) for images in ("hr", "lr"))
        if is_judged := "restorer" in row["steps"] and hr and lr:
            for name, other in (("over_hr", hr), ("over_lr", lr)):
                assert other
                found[name] = excess(absent, other.calls(0), reading.scores.of_class(0).case)
        yield {
            "images": row["images"],
            "observer": row["observer"],
            **{name: value for name, value in row["variables"].items() if name != "trained_on"},
            "threshold": reading.threshold,
            **{
                name + end: each[place]
                for name, each in found.items()
                for place, end in enumerate(("", "_low", "_high"))
            },
            "verdict": hallucination(found["over_hr"], found["over_lr"]) if is_judged else None,
            "n_absent": len(absent),
        }
