"""Every observer on every version, and each version against the first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dprime.errors import DprimeError
from dprime.evaluation.observe import Cases, Reader
from dprime.evaluation.regions import Region, Window
from dprime.evaluation.survey import Survey, survey
from dprime.evaluation.versions import ImageVersion, check_levels
from dprime.formats import Settings
from dprime.observers.channels import channel_width
from dprime.statistics.summary import judged, performance

Row = dict[str, Any]


@dataclass
class Evaluation:
    detection: list[Row] = field(default_factory=list)  # rows of detection.csv
    comparisons: list[Row] = field(default_factory=list)  # rows of comparisons.csv
    scores: dict[str, dict[str, Any]] = field(default_factory=dict)  # of each version: label, case, and each observer's
    methods: str = ""


def evaluate_region(
    versions: Sequence[ImageVersion],
    region: Region,
    observers: Mapping[str, Settings],
    *,
    paired: bool,
    margin: float,
    seed: int,
) -> Evaluation:
    first, result = versions[0], Evaluation()
    if paired:
        _check_pairs(versions)
    windows = [Window(region, version, first) for version in versions]
    readers = [[Reader(*each, window, region.learn_signal) for each in observers.items()] for window in windows]
    surveys: list[Survey] = []
    for window, own in zip(windows, readers, strict=True):
        surveys.append(found := survey(window, {each.name: each.respond for each in own if each.respond}))
        advice = "Give it the slope and offset that bring it to the same scale: slope x stored value + offset."
        check_levels(window.version.name, found.level, first.name, surveys[0].level, advice)

    curves = {}
    for index, (version, window) in enumerate(zip(versions, windows, strict=True)):
        alike = slice(None) if paired else slice(index, index + 1)  # paired versions are split in the same way
        groupings = [each.originals for each in surveys[alike]]
        groupings += [np.unique(each.ids, return_inverse=True)[1] for each in versions[alike] if each.ids]
        cases = Cases.of(version.counts, len(window.corners), groupings, seed)
        result.scores[version.name] = {"label": cases.labels, "case": cases.clusters}
        for reader in readers[index]:
            observed = reader.observe(surveys[index].outputs.pop(reader.name, None), cases, seed)
            roc = curves[version.name, reader.name] = observed.roc
            result.scores[version.name][reader.name] = observed.scores
            row = {"images": version.name, "observer": reader.name} | performance(roc)
            row |= {"learned": True, "saturated": roc.saturated, "trained_weights": observed.trained}
            if "width" in reader.settings:
                row["channel_width"] = channel_width(reader.settings, window.view)
            result.detection.append(row | {"note": _note(row, surveys[index], len(cases.labels))})
            if index:
                against = judged(roc, curves[first.name, reader.name], margin, paired=paired)
                names = {"observer": reader.name, "first": version.name, "second": first.name}
                result.comparisons.append(names | against | {"learned": True})
    return result


def _note(row: Row, found: Survey, regions: int) -> str:
    notes = []
    if copies := int((found.originals != np.arange(len(found.originals))).sum()):
        notes.append(f"{copies:,} images of {row['images']} repeat others, and count as the same cases.")
    if 5 * row["trained_weights"] > regions:
        notes.append(
            f"{row['observer']} learns {row['trained_weights']:,} weights from few cases, so its AUC is lower than it "
            "would be with more."
        )
    return " ".join(notes)


def _check_pairs(versions: Sequence[ImageVersion]) -> None:
    first = versions[0]
    for other in versions:
        if other.counts != first.counts:
            raise DprimeError(
                f"Paired versions need the same cases, but {other.name} has {other.counts} images (absent, present) "
                f"and {first.name} has {first.counts}."
            )
    named = [each for each in versions if each.ids]
    for other in named:
        if other.ids != named[0].ids:
            raise DprimeError(
                f"Paired versions need the same order, but {other.name}'s case ids are not {named[0].name}'s."
            )
