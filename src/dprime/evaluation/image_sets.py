"""Every observer on every image set: fitted to its training split, and tested on cases that were held out."""

from collections.abc import Mapping

import numpy as np

from dprime.core.image_set import ImageSet
from dprime.core.observer import Observer, score_together
from dprime.core.scores import Scores
from dprime.evaluation.methods import AUC, comparisons_sentence, observers_sentence
from dprime.evaluation.result import Evaluation
from dprime.observers.linear import LinearObserver
from dprime.observers.scanning import SearchObserver
from dprime.observers.templates import fit_together
from dprime.statistics.summary import judged, performance, roc_of


def evaluate_sets(sets: Mapping[str, ImageSet], observers: Mapping[str, Observer], margin: float) -> Evaluation:
    result, first = Evaluation(), next(iter(sets))
    curves, learned, paired = {}, {}, True
    for version, images in sets.items():
        result.observers[version] = fitted = _fitted(observers, images)
        found = _scores(fitted, images)
        cases = next(iter(found.values()))
        numbers = np.arange(len(cases.label)) if cases.case is None else cases.case
        result.scores[version] = {"label": cases.label, "case": numbers} | {name: found[name].score for name in fitted}
        # The paired test holds for independent cases too, so only the labels and their grouping must agree.
        paired = all(
            np.array_equal(result.scores[version][key], result.scores[first][key]) for key in ("label", "case")
        )
        result.notes += [f"{version}: {note}" for note in images.notes]
        for name, observer in fitted.items():
            curves[version, name] = curve = roc_of(found[name])
            learned[version, name] = observer.record.get("learned", True)
            flags = {"learned": learned[version, name], "saturated": curve.saturated}
            result.detection.append({"images": version, "observer": name} | performance(curve) | flags)
            if version != first:
                both = learned[version, name], learned[first, name]
                row = judged(curve, curves[first, name], margin, paired=paired, learned=both)
                result.comparisons.append(
                    {"observer": name, "first": version, "second": first} | row | {"learned": all(both)}
                )

    sentences = list(dict.fromkeys(sentence for images in sets.values() for sentence in images.describe()))
    sentences += [
        observers_sentence(observers),
        f"All choices were made on validation cases, and results are from {len(cases.label):,} separate test cases.",
        f"{AUC}, and leaves out the variation between trainings.",
    ]
    if len(sets) > 1:
        sentences.append(comparisons_sentence(f"Each version was compared with {first}", paired, margin))
    result.methods = " ".join(sentences)
    return result


def _fitted(observers: Mapping[str, Observer], images: ImageSet) -> dict[str, Observer]:
    """One that was fitted already stays as it is. The others are copied, and the linear ones share one pass."""
    new = {name: each.replace() for name, each in observers.items() if not each.record}
    if linear := {name: each for name, each in new.items() if isinstance(each, LinearObserver)}:
        fit_together(linear, images)
    return dict(observers) | {name: each if name in linear else each.fit(images) for name, each in new.items()}


def _scores(observers: Mapping[str, Observer], images: ImageSet) -> dict[str, Scores]:
    if any(isinstance(each, SearchObserver) for each in observers.values()):
        return {name: each.score(images) for name, each in observers.items()}
    return score_together(observers, images)
