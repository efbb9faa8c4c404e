"""Test observers that were trained on other cases, with what that training adds to their intervals."""

import math
from collections.abc import Mapping
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from dprime.core.chunks import Split
from dprime.core.image_set import ImageSet
from dprime.core.observer import Observer, score_batches
from dprime.core.scores import Scores
from dprime.evaluation.tested import Tested
from dprime.observers.linear import LinearObserver
from dprime.statistics.delong import Placements
from dprime.statistics.roc import Roc
from dprime.statistics.summary import placements_of
from dprime.statistics.training import smooth_aucs, training_jackknife


def read_held_out(observers: Mapping[str, Observer], images: ImageSet, split: Split = "test") -> dict[str, Tested]:
    """In one pass, since images may be dear to make."""
    named = {name: getattr(each, "start", None) for name, each in observers.items()}
    starts = {name: start for name, start in named.items() if isinstance(start, LinearObserver) and start.record}
    readers = [*observers.values(), *starts.values()]
    scorers = [
        each.model.scorer(split, refits=True) if isinstance(each, LinearObserver) else each.scorer(split)
        for each in readers
    ]
    results = [
        _with_refits(each, scores) if isinstance(each, LinearObserver) else Tested(scores, placements_of(scores))
        for each, scores in zip(readers, score_batches(scorers, images.batches(split)), strict=True)
    ]
    tested = dict(zip(observers, results, strict=False))
    for name, start in zip(starts, results[len(observers) :], strict=True):
        tested[name].cases = _with_errors_of(start, tested[name].cases)
    return tested


def _with_errors_of(start: Tested, network: Placements) -> Placements:
    """A network adds to its start, so it shares that one's shortfall, on the scale of d' squared, and its variance."""
    as_trained, unlimited, own = (Roc.of(each).dprime for each in (placements_of(start.scores), start.cases, network))
    squared = own**2 + unlimited**2 - as_trained**2
    if min(as_trained, own, squared) > 0 and not Roc.of(network).saturated:
        network = network.raised(NormalDist().cdf(math.sqrt(squared / 2)) - network.auc)
    return replace(network, refits=start.cases.refits)


def _with_refits(observer: LinearObserver, scores: Scores) -> Tested:
    """`scores` has a column for each template, and then as many again for each group that was left out."""
    count, chosen = len(observer.model.weights), observer.record["chosen"]
    columns = [replace(scores, score=column) for column in scores.score.T]

    def as_trained(template: int) -> tuple[Placements, float]:
        """With the variance from its training set. Also gives its shortfall."""
        cases = placements_of(columns[template])
        if len(columns) == count:
            return cases, 0.0
        absent, present = (scores.score[scores.label == label, template::count].T for label in (0, 1))
        shortfall, errors = training_jackknife(smooth_aucs(cases.auc, absent, present))
        return replace(cases, refits={f"{len(errors)} groups": errors}), shortfall

    ends = {"chosen": chosen, "largest": 0, "smallest": count - 1} if count > 1 else {}
    choices = observer.record.get("choices", [])
    trained = {template: as_trained(template) for template in {chosen, *ends.values(), *choices}}
    extrapolated = {template: cases.raised(shortfall) for template, (cases, shortfall) in trained.items()}
    cases = extrapolated[chosen]
    if choices:
        aucs = np.array([extrapolated[each].auc for each in choices])
        cases = replace(cases, refits={**cases.refits, "lambda": (aucs - aucs.mean()) / math.sqrt(len(aucs) - 1)})
    return Tested(columns[chosen], cases, {end: trained[template][0] for end, template in ends.items()})
