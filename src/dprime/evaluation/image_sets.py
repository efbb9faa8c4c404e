"""Every observer on every simulated or stored image set, and each set against the first."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from dprime.core.image_set import ImageSet
from dprime.core.observer import Observer
from dprime.core.scores import Scores
from dprime.evaluation.held_out import read_held_out
from dprime.evaluation.labels import Label
from dprime.evaluation.methods import analysis_sentences, how_it_was_run, observers_sentence
from dprime.evaluation.result import Evaluation
from dprime.evaluation.twin_cases import TwinCases, until_plain
from dprime.evaluation.twin_outputs import FEWEST_CASES, LOOK_ERROR, LOOKS, TwinOutputs, anchored, judged_after_stopping
from dprime.observers.channelised import FewOutputs
from dprime.observers.linear import LinearObserver
from dprime.observers.networks import NetworkObserver
from dprime.observers.scanning import SearchObserver
from dprime.observers.templates import fit_together
from dprime.statistics.roc import Roc
from dprime.statistics.summary import corrected_level, judged, performance, roc_of
from dprime.statistics.training import over_trainings

TRAININGS = 3  # of a network observer


@dataclass
class Read:
    """One observer on one set."""

    observer: Observer
    scores: Scores
    trainings: list[Roc]
    outputs: TwinOutputs | None = None  # if it was cross-validated


def evaluate_sets(
    sets: Mapping[Label, ImageSet],
    observers: Mapping[str, Observer],
    *,
    recommended: str | None,
    margin: float,
    stop_early: bool,
) -> Evaluation:
    (first, reference), *_ = sets.items()
    crossed = _cross_validated(observers, sets)
    may_stop = [name for name, each in sets.items() if stop_early and each.is_restored_by_user and name != first]
    # A curve over several doses needs all its cases.
    may_stop = may_stop if len(crossed) == len(observers) and len({each.dose for each in sets}) == 1 else []
    deciding = {recommended: crossed[recommended]} if recommended in crossed else crossed
    read: dict[Label, dict[str, Read]] = {}
    for version, images in sets.items():
        read[version] = _held_out({name: each for name, each in observers.items() if name not in crossed}, images)
        if crossed:
            batches = images.batches("test")
            if version in may_stop:
                batches = until_plain(batches, reference, deciding, margin)
            read[version] |= _cross_validate(crossed, TwinCases(batches, images.seed))
        for name in crossed:
            ours, theirs = read[version][name], read[first][name]
            if ours.outputs and theirs.outputs and ours.outputs.cases < theirs.outputs.cases:
                ours.trainings = [anchored(ours.outputs, theirs.outputs, theirs.trainings[0].auc)]

    against = {version: version.reference(list(sets)) for version in sets}
    result, compared = Evaluation(margin=margin), sum(map(bool, against.values())) * len(observers)
    level = corrected_level(compared, len(may_stop) * len(observers) * len(LOOKS) * LOOK_ERROR)
    curves, errors = result.curves, {version: images.mse() for version, images in sets.items() if compared}
    for name, observer in observers.items():
        found = over_trainings(
            [read[version][name].trainings for version in sets], averaged=not isinstance(observer, SearchObserver)
        )
        curves |= {(version, name): curve for version, curve in zip(sets, found, strict=True)}
    for version, images in sets.items():
        result.observers[str(version)] = {name: read[version][name].observer for name in observers}
        result.notes += [f"{version}: {note}" for note in images.notes]
        for name in observers:
            other = against[version]
            ours, theirs, curve = read[version][name], read[other or version][name], curves[version, name]
            cases = np.arange(len(ours.scores.label)) if ours.scores.case is None else ours.scores.case
            result.scores.setdefault(str(version), {"label": ours.scores.label, "case": cases})[name] = (
                ours.scores.score
            )
            learned = ours.observer.record.get("learned", True), theirs.observer.record.get("learned", True)
            flags = {"learned": learned[0], "saturated": curve.saturated, "recommended": name == recommended}
            result.detection.append(
                {"images": version.name, "observer": name} | version.cells | performance(curve) | flags
            )
            if other:
                row = _judged(ours, theirs, [curve, curves[other, name]], margin, level, learned)
                flags = {"learned": all(learned), "recommended": name == recommended}
                if (after := errors.get(version)) and (before := errors.get(other)):
                    row["psnr_change"] = 10 * math.log10(before / after)
                result.comparisons.append(
                    {"observer": name, "first": version.name, "second": other.name} | version.cells | row | flags
                )

    sentences = list(dict.fromkeys(sentence for images in sets.values() for sentence in images.describe()))
    for version, images in sets.items():
        if restorer := getattr(images, "restorer", None):
            model = "the authors' own model" if images.is_restored_by_user else f"dprime's {type(restorer).__name__}"
            sentences.append(f"The images called {version} were restored by {model}.")
        if images.notes:
            sentences += filter(None, [how_it_was_run(str(version), images.notes)])
    sentences.append(observers_sentence(observers))
    trainings = max(len(each.trainings) for each in read[first].values())
    sentences += analysis_sentences(
        result.detection,
        result.comparisons,
        twins=reference.has_twin_cases,
        crossed=list(crossed),
        trainings=trainings,
        margin=margin,
        has_linear=any(isinstance(each, LinearObserver) for each in observers.values()),
    )
    result.methods = " ".join(sentences)
    return result


def _judged(
    ours: Read, theirs: Read, curves: list[Roc], margin: float, level: float, learned: tuple[bool, bool]
) -> dict[str, Any]:
    if ours.outputs and theirs.outputs and ours.outputs.cases != theirs.outputs.cases:  # it was stopped early
        return judged_after_stopping(ours.outputs, theirs.outputs, margin, learned=learned, level=level)
    # The paired test holds for independent cases too, so only the labels and their grouping must agree.
    paired = all(np.array_equal(getattr(ours.scores, key), getattr(theirs.scores, key)) for key in ("label", "case"))
    return judged(curves[0], curves[1], margin, paired=paired, learned=learned, level=level)


def _cross_validated(observers: Mapping[str, Observer], sets: Mapping[Label, ImageSet]) -> dict[str, FewOutputs]:
    """Those with few weights to learn, where all sets have as many twin cases, enough, and independent."""
    sizes = {each.count("test") for each in sets.values()}
    if len(sizes) > 1 or min(sizes) < 2 * FEWEST_CASES:
        return {}
    if not all(each.has_twin_cases and each.has_independent_cases for each in sets.values()):
        return {}
    return {name: each for name, each in observers.items() if isinstance(each, FewOutputs) and not each.record}


def _cross_validate(observers: Mapping[str, FewOutputs], cases: TwinCases) -> dict[str, Read]:
    fitted, read = {name: each.replace() for name, each in observers.items()}, {}
    fit_together(fitted, cases)
    for name, outputs in cases.outputs(observers).items():
        placements, scores = outputs.cross_validate()
        read[name] = Read(fitted[name], scores, [Roc.of(placements)], outputs)
    return read


def _held_out(observers: Mapping[str, Observer], images: ImageSet) -> dict[str, Read]:
    """One that was fitted already stays as it is. The others are copied, and the linear ones share one pass."""
    trainings = {name: [each] if each.record else [each.replace()] for name, each in observers.items()}
    new = {name: each[0] for name, each in trainings.items() if not each[0].record}
    if linear := {name: each for name, each in new.items() if isinstance(each, LinearObserver)}:
        fit_together(linear, images)
    for name in [name for name in new if name not in linear]:
        trainings[name] = _trainings(new[name], images)
    flat = {f"{name} {number}": each for name, some in trainings.items() for number, each in enumerate(some)}
    if any(isinstance(each, SearchObserver) for each in flat.values()):
        found = {key: (scores := each.score(images), roc_of(scores)) for key, each in flat.items()}
    else:
        tested = read_held_out(flat, images) if flat else {}
        found = {key: (each.scores, Roc.of(each.cases)) for key, each in tested.items()}
    return {
        name: Read(some[0], found[f"{name} 0"][0], [found[f"{name} {number}"][1] for number in range(len(some))])
        for name, some in trainings.items()
    }


def _trainings(observer: Any, images: ImageSet) -> list[Observer]:
    if not isinstance(observer, NetworkObserver):
        return [observer.fit(images)]
    network: Any = observer
    if isinstance(start := getattr(observer, "start", None), LinearObserver) and not start.record:
        network = observer.replace(start=start.replace().fit(images))
    parts = range(TRAININGS if images.is_unlimited else 1)
    return [network.replace(training=network.training.replace(part=part)).fit(images) for part in parts]
