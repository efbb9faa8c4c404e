"""Fit several linear observers in one pass over the images, and store them as templates.npz and a record."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dprime.core.image_set import ImageSet
from dprime.core.observer import Scorer, score_batches
from dprime.core.progress import track
from dprime.core.scores import Scores
from dprime.errors import DprimeError
from dprime.io.records import read_record, write_record
from dprime.observers.channels import View
from dprime.observers.hotelling import SecondOrder, Templates
from dprime.observers.linear import LARGEST_AREA, LinearObserver
from dprime.observers.moments import Moments
from dprime.statistics.summary import validation_summary

PIXELS: Scorer = torch.nn.Flatten()


def fit_together(observers: Mapping[str, LinearObserver], images: ImageSet) -> None:
    """The mean difference comes from twins where the images have those, and else from the classes' means."""
    if (first := images.batch("validation", 0, 2)).locations is not None:
        raise DprimeError("A linear observer needs the signal in a known place. For a search, take a scanning one.")
    shape = tuple(first.images.shape[1:])
    from_twins = signal = _twin_difference(images, PIXELS)
    if signal is None and any(each.needs_signal for each in observers.values()):
        signal = _moments(images, set())[1].diff(dim=0)
    view = View.central((shape[0], shape[1]), None if signal is None else signal.cpu().numpy().reshape(shape))
    features = {name: each.features(view) or PIXELS for name, each in observers.items()}
    if PIXELS in features.values() and math.prod(shape) > LARGEST_AREA:
        raise DprimeError(f"The Hotelling observer takes up to 128 x 128 pixels, not {shape}. Crop the images.")
    moments, means = _moments(images, {*features.values()})
    signal = (means.diff(dim=0) if signal is None else signal).view(shape)

    classes: dict[Scorer, SecondOrder] = {}  # the observers of the pixels share one, and so its eigenvectors
    for name, observer in observers.items():
        absent, present = moments[function := features[name]]
        if function not in classes:
            if from_twins is None:
                difference: Any = present.mean - absent.mean
            else:
                difference = function(signal[None]) if observer.weighs_pixels else _twin_difference(images, function)
            classes[function] = SecondOrder(absent.covariance.lerp_(present.covariance, 0.5), difference.flatten())
        found = observer.templates(classes[function], view)
        found.midpoint = means.mean(0) if observer.weighs_pixels else (absent.mean + present.mean) / 2
        found.features = None if observer.weighs_pixels else function
        found.signal, found.name, found.seed = signal.cpu().numpy(), name, images.seed
        observer.fitted(found, {})
    _choose_templates(list(observers.values()), images)


def _twin_difference(images: ImageSet, features: Scorer) -> Tensor | None:
    total, count = torch.zeros((), dtype=torch.float64), 0
    for absent, present in images.twins():
        total, count = total + (features(present).double() - features(absent)).sum(0), count + len(absent)
    return total / count if count else None


def _moments(images: ImageSet, features: set[Scorer]) -> tuple[dict[Scorer, list[Moments]], Tensor]:
    """Each class's moments under each of the functions, and each class's mean image."""
    moments: dict[Scorer, list[Moments]] = {}
    sums, counts = torch.zeros((), dtype=torch.float64), np.zeros(2)
    for batch in track(images.batches("train"), len(images.layout("train")), "covariance"):
        members = [torch.from_numpy(np.flatnonzero(batch.labels == label)).to(batch.images.device) for label in (0, 1)]
        for function in features:
            values = function(batch.images)
            if function not in moments:
                moments[function] = [Moments(values.shape[1], values.device) for _ in members]
            for each, rows in zip(moments[function], members, strict=True):
                each.add(values[rows])
        sums = sums + torch.stack([batch.images[rows].flatten(1).sum(0, dtype=torch.float64) for rows in members])
        counts += [len(rows) for rows in members]
    return moments, sums / sums.new_tensor(counts)[:, None]


def _choose_templates(observers: list[LinearObserver], images: ImageSet) -> None:
    scorers = [each.model.scorer("validation") for each in observers]
    for observer, scores in zip(observers, score_batches(scorers, images.batches("validation")), strict=True):
        summaries = [validation_summary(Scores(scores.label, column)) for column in scores.score.T]
        chosen = int(np.argmax([summary["validation_auc"] for summary in summaries]))
        observer.record.update(summaries[chosen], chosen=chosen, training_images=images.count("train"))


def save_together(observers: Mapping[str, LinearObserver], folder: Path) -> None:
    arrays: dict[str, Any] = {}
    records = {}
    for name, observer in observers.items():
        found: Templates = observer.model
        arrays |= {f"{name}.templates": found.weights.cpu(), f"{name}.spectrum": found.spectrum, "signal": found.signal}
        arrays["midpoint" if observer.weighs_pixels else f"{name}.midpoint"] = found.midpoint.cpu()
        about = {"lambdas": list(found.lambdas), "settings": observer, "noise": found.noise, "seed": found.seed}
        records[name] = observer.record | about
    write_record(folder, {"observers": records, "training_images": observer.record.get("training_images")})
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
            name=name,
            seed=record["seed"],
        )
    return templates, record
