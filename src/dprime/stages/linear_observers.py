"""Fit the linear observers of one version of the images, from one pass over its training set."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dprime.chunks import chunks
from dprime.formats import Settings, read_record, write_record
from dprime.observers.hotelling import SecondOrder
from dprime.observers.moments import Moments
from dprime.observers.scoring import LinearObserver, score_cases, validation_summary
from dprime.progress import track
from dprime.registry import build
from dprime.simulation.version import Version


def train_linear_observers(
    settings: Settings, output: Path, *, backgrounds: Sequence[Path], images: Path, restorer: Path | None = None
) -> None:
    version = Version.open(settings, backgrounds, restorer, images)
    training = settings["training"]
    classes, midpoint = second_order(version, training)
    candidates = {name: build(observer).candidates(classes) for name, observer in settings["observers"].items()}
    observers = [LinearObserver(each.templates, midpoint) for each in candidates.values()]
    all_scores = score_cases(observers, version.stream("validation", training["validation_images"]))

    arrays: dict[str, Any] = {"midpoint": midpoint.cpu().numpy()}
    records = {}
    for (name, each), scores in zip(candidates.items(), all_scores, strict=True):
        summaries = [validation_summary(column) for column in scores.T]
        chosen = int(np.argmax([summary["validation_auc"] for summary in summaries]))
        records[name] = summaries[chosen] | {"chosen": chosen, "lambdas": list(each.thresholds)}
        arrays |= {f"{name}.templates": each.templates.cpu().numpy(), f"{name}.spectrum": each.spectrum.cpu().numpy()}
    np.savez(output / "templates.npz", **arrays)
    write_record(output, {"observers": records, "training_images": training["images"]})


def second_order(version: Version, training: Settings) -> tuple[SecondOrder, Tensor]:
    """The classes' covariance and mean difference, and the midpoint of their means."""
    absent, present = (Moments(version.crop**2, version.task.device) for _ in range(2))
    for images in track(version.stream("train", training["images"]), len(chunks(training["images"])), "covariance"):
        absent.add(images[0::2])
        present.add(images[1::2])
    difference = present.mean - absent.mean
    if training["mean_difference"] == "twins":
        difference = torch.zeros_like(difference)
        for chunk, count in track(layout := chunks(training["twins"]), len(layout), "twins"):
            first, second = version.twins(chunk, count).double()
            difference += (second - first).sum(0).flatten() / training["twins"]
    return SecondOrder(absent.covariance.lerp_(present.covariance, 0.5), difference), (absent.mean + present.mean) / 2


def load_linear_observer(folder: Path, name: str, device: torch.device) -> tuple[LinearObserver, int]:
    """All of an observer's templates, and which was chosen."""
    with np.load(folder / "templates.npz") as arrays:
        templates, midpoint = (torch.from_numpy(arrays[key]).to(device) for key in (f"{name}.templates", "midpoint"))
    return LinearObserver(templates, midpoint), read_record(folder)["observers"][name]["chosen"]
