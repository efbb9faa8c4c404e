"""Fit several linear observers in one pass over the images, and store them as templates.npz and a record."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from dprime.core.image_set import ImageSet
from dprime.core.observer import Scorer, score_batches
from dprime.errors import DprimeError
from dprime.io.records import read_record, write_record
from dprime.observers.channels import View
from dprime.observers.hotelling import SecondOrder, Templates
from dprime.observers.linear import LARGEST_AREA, Hotelling, LinearObserver, RegularisedHotelling
from dprime.observers.training_groups import class_moments, group_count, mean_of, twin_differences
from dprime.statistics.delong import Placements, placements
from dprime.statistics.summary import validation_summary

PIXELS: Scorer = torch.nn.Flatten()
RESAMPLES = 40  # of the validation cases, to see what else they might have chosen


def fit_together(observers: Mapping[str, LinearObserver], images: ImageSet) -> None:
    """The mean difference comes from twins where the images have those, and else from the classes' means.

    On simulated images each is fitted again without each group of them, which shows what its training does to it.
    """
    if (first := images.batch("validation" if images.count("validation") else "train", 0, 1)).locations is not None:
        raise DprimeError("A linear observer needs the signal in a known place. For a search, take a scanning one.")
    _, rows, columns = first.images.shape
    inverts_pixels = any(isinstance(each, Hotelling | RegularisedHotelling) for each in observers.values())
    groups = group_count(images, rows * columns if inverts_pixels else 0)
    from_twins = signals = twin_differences(images, PIXELS, groups)
    if signals is None and any(each.needs_signal for each in observers.values()):
        signals = class_moments(images, (), groups)[2].diff(dim=1)[:, 0]

    def view(without: int | None = None) -> View:
        signal = None if signals is None else mean_of(signals, without).cpu().numpy().reshape(rows, columns)
        return View.central((rows, columns), signal)

    features = {name: each.features(view()) or PIXELS for name, each in observers.items()}
    if PIXELS in features.values() and rows * columns > LARGEST_AREA:
        raise DprimeError(f"The Hotelling observer takes up to 128 x 128 pixels, not {rows, columns}. Crop the images.")
    covariances, means, mean_images = class_moments(images, {*features.values()}, groups)
    signals = mean_images.diff(dim=1)[:, 0] if signals is None else signals
    differences: dict[Scorer, Any] = {function: each.diff(dim=1)[:, 0] for function, each in means.items()}
    for name, function in features.items() if from_twins is not None else ():
        is_linear = observers[name].weighs_pixels
        differences[function] = (
            function(signals.view(-1, rows, columns)) if is_linear else twin_differences(images, function, groups)
        )

    fits: dict[str, list[Templates]] = defaultdict(list)
    for without in [None, *range(groups)] if groups > 1 else [None]:
        # The observers of the pixels share one, and so its eigenvectors.
        classes = {
            key: SecondOrder(mean_of(each, without), mean_of(differences[key], without))
            for key, each in covariances.items()
        }
        for name, observer in observers.items():
            seen = view(without if observer.is_matched else None)
            fits[name].append(observer.templates(classes[features[name]], seen))
    for name, observer in observers.items():
        found, *refits = fits[name]
        found.refits = torch.stack([each.weights for each in refits]) if refits else None
        found.midpoint = (mean_images if observer.weighs_pixels else means[features[name]]).mean((0, 1))
        found.features = None if observer.weighs_pixels else features[name]
        found.signal, found.name, found.seed = mean_of(signals).view(rows, columns).cpu().numpy(), name, images.seed
        observer.fitted(found, {"chosen": 0, "training_images": images.count("train")})
    if images.count("validation"):
        choose_templates(list(observers.values()), images)


def choose_templates(observers: list[LinearObserver], images: ImageSet) -> None:
    """Of each one's templates, the best on the validation cases."""
    scorers = [each.model.scorer("validation") for each in observers]
    for observer, scores in zip(observers, score_batches(scorers, images.batches("validation")), strict=True):
        found = [placements(*replace(scores, score=column).by_class(), twins=scores.twins) for column in scores.score.T]
        chosen = int(np.argmax([each.auc for each in found]))
        observer.record.update(validation_summary(replace(scores, score=scores.score[:, chosen])), chosen=chosen)
        if len(found) > 1 and observer.model.refits is not None:
            observer.record["choices"] = _other_choices(found, scores.twins)


def _other_choices(templates: list[Placements], twins: bool) -> list[int]:
    """The best in each Poisson bootstrap of the cases, by its AUC to first order. All versions share the resamples."""
    random, aucs = np.random.default_rng(0), np.array([each.auc for each in templates])
    absent, present = (np.array([getattr(each, name) for each in templates]).T for name in ("absent", "present"))
    errors = [(each - aucs) / len(each) for each in (absent, present)]
    of_cases = errors[0] + errors[1] if twins else np.concatenate(errors)
    return (aucs + random.poisson(1, (RESAMPLES, len(of_cases))) @ of_cases).argmax(1).tolist()


def save_together(observers: Mapping[str, LinearObserver], folder: Path) -> None:
    arrays: dict[str, Any] = {}
    records = {}
    for name, observer in observers.items():
        found: Templates = observer.model
        arrays |= {f"{name}.templates": found.weights.cpu(), f"{name}.spectrum": found.spectrum, "signal": found.signal}
        arrays["midpoint" if observer.weighs_pixels else f"{name}.midpoint"] = found.midpoint.cpu()
        if found.refits is not None:
            arrays[f"{name}.refits"] = found.refits.cpu()
        about = {"lambdas": list(found.lambdas), "settings": observer, "noise": found.noise, "seed": found.seed}
        records[name] = observer.record | about
    write_record(folder, {"observers": records})
    np.savez(folder / "templates.npz", **arrays)


def load_templates(observer: LinearObserver, folder: Path, name: str) -> tuple[Templates, dict[str, Any]]:
    record = read_record(folder)["observers"][name]
    with np.load(folder / "templates.npz") as arrays:
        signal = arrays["signal"]
        templates = Templates(
            torch.from_numpy(arrays[f"{name}.templates"]),
            arrays[f"{name}.spectrum"],
            lambdas=record["lambdas"],
            noise=record["noise"],
            midpoint=torch.from_numpy(arrays["midpoint" if observer.weighs_pixels else f"{name}.midpoint"]),
            features=None if observer.weighs_pixels else observer.features(View.central(signal.shape, signal)),
            signal=signal,
            refits=torch.from_numpy(arrays[f"{name}.refits"]) if f"{name}.refits" in arrays else None,
            name=name,
            seed=record["seed"],
        )
    return templates, record
