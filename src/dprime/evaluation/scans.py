"""Evaluate a user's images: insert a signal where they have none, restore them, and read each region."""

from collections.abc import Mapping, Sequence
from typing import Any

from dprime.core.observer import Observer
from dprime.errors import DprimeError
from dprime.evaluation.doses import AtDose, dose_rows
from dprime.evaluation.insertion import CAVEAT, region_to_insert, with_signal
from dprime.evaluation.inserts import find_inserts
from dprime.evaluation.labels import labels_of
from dprime.evaluation.models import restoring
from dprime.evaluation.pairs import check_counts, check_pairs
from dprime.evaluation.regions import Region
from dprime.evaluation.result import Evaluation, Row
from dprime.evaluation.settings import Place
from dprime.evaluation.study import evaluate_region
from dprime.evaluation.versions import ImageVersion, share_geometry
from dprime.io.stack import Stack


def evaluate_scans(
    versions: Sequence[ImageVersion],
    regions: Mapping[str, Region],
    observers: Mapping[str, Observer],
    *,
    models: Mapping[str, Any],
    mask: Stack | None,
    paired: bool,
    margin: float,
    seed: int,
) -> dict[str, Evaluation]:
    """Of each region. Each of the `models` restores the versions of the first name, and so adds versions of its own."""
    first = versions[0]
    given = [each for each in versions if each.label.name == first.label.name]
    labels_of([*(each.label for each in versions), *((name, each.label.dose) for name in models for each in given)])
    _check_lesion_free(versions, mask)
    share_geometry(versions)
    for dose in dict.fromkeys(each.label.dose for each in versions) if paired else ():
        check_counts(of_dose := [each for each in versions if each.label.dose == dose])
        check_pairs(of_dose)
    restorers = [restoring(model, first, name) for name, model in models.items()]

    def with_restored(some: Sequence[ImageVersion]) -> list[ImageVersion]:
        return [
            *some,
            *(restore(each) for restore in restorers for each in some if each.label.name == first.label.name),
        ]

    results, ready = {}, [] if first.has_twins else with_restored(versions)
    for name, region in regions.items():
        if first.has_twins:
            region = region_to_insert(region, first)
            ready = with_restored([with_signal(each, first, region, mask, seed) for each in versions])
        others = [each for other, each in regions.items() if other != name]
        results[name] = evaluate_region(
            ready, region, observers, paired=paired, margin=margin, seed=seed, others=others
        )
        results[name].notes += [CAVEAT] if first.has_twins else []
    return results


def regions_of_truth(truth: Stack, region: Region, first: ImageVersion) -> dict[str, Place]:
    """One for each insert. Of `region`, only the size counts, and whether the signal is learned."""
    if region.centres or region.disc or region.signal:
        raise DprimeError("The truth gives each insert's centre and disc, so leave those out, and any signal.")
    if truth.shape != first.shape:
        raise DprimeError(f"{truth.name} is of {truth.shape}, but {first.stacks[0].name} has images of {first.shape}.")
    found = find_inserts(truth, region.in_pixels(first).size, first.pixel or first.stacks[0].pixel or truth.pixel)
    return {name: place.replace(learn_signal=region.learn_signal) for name, place in found.items()}


def savings(results: Mapping[str, Evaluation]) -> list[Row]:
    """The rows of dose.csv, from the result of each region. The first version is the reference."""
    points = [
        AtDose(label.name, observer, region or None, label.dose, roc)
        for region, result in results.items()
        for (label, observer), roc in result.curves.items()
        if label.dose
    ]
    rows = next(iter(results.values())).detection
    lead = next((row["observer"] for row in rows if row["recommended"]), None)
    return list(dose_rows(points, rows[0]["images"], "region", lead))


def _check_lesion_free(versions: Sequence[ImageVersion], mask: Stack | None) -> None:
    first = versions[0]
    if mask and not first.has_twins:
        raise DprimeError("A mask says where a signal may be inserted, so leave it out, or the present images.")
    for other in versions:
        if other.has_twins != first.has_twins:
            raise DprimeError(f"Give present images for both of {first.name} and {other.name}, or for neither.")
        if first.has_twins and other.label.name != first.label.name:
            raise DprimeError(
                f"A signal that is added to {other.label.name} and {first.label.name} has not been through what made "
                "them differ, so the smoother would win even if it erases lesions. Give present images of both, or "
                "the lesion-free images of one and the model that makes the other."
            )
