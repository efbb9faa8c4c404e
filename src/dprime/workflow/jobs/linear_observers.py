"""Fit the linear observers of one version of the images, in one pass over its training set, and score with them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dprime.core.chunks import chunks
from dprime.core.progress import track
from dprime.core.registry import build
from dprime.io.records import Settings, write_record
from dprime.observers.channels import Values, View, channels_of
from dprime.observers.hotelling import Candidates, SecondOrder, channelised, weigh_channels
from dprime.observers.linear_files import linear_observer, user_outputs
from dprime.observers.moments import Moments
from dprime.observers.scoring import PIXELS, Observer, score_cases, validation_summary
from dprime.simulation.images import Version
from dprime.workflow.jobs.scores import score_test_cases


def train_linear_observers(
    settings: Settings, output: Path, *, backgrounds: Sequence[Path], images: Path, restorer: Path | None = None
) -> None:
    fit_linear_observers(Version.open(settings, backgrounds, restorer, images), settings, output)
    columns = [[name, name] for name in settings["observers"]]
    score_test_cases({"columns": columns}, output, images=images, observers=[output] * len(columns))


def fit_linear_observers(version: Version, settings: Settings, output: Path) -> None:
    training = settings["training"]
    classes, midpoint = second_order(version, training)
    signal = classes.mean_difference.view(version.crop, -1).cpu().numpy()
    arrays: dict[str, Any] = {"midpoint": midpoint.cpu().numpy(), "signal": signal}
    candidates, recipes = {}, {}
    for name, observer in settings["observers"].items():
        if "source" in observer:
            candidates[name], middle = _fit_own(observer, signal, version, training)
            arrays[f"{name}.midpoint"] = middle.cpu().numpy()
        elif "internal_noise" in observer:
            channels = torch.from_numpy(channels_of(observer, View.central(signal.shape, signal))).to(midpoint)
            candidates[name] = channelised(classes, channels, observer["internal_noise"])
        else:
            candidates[name] = build(observer).candidates(classes)
        each = candidates[name]
        arrays |= {f"{name}.templates": each.templates.cpu().numpy(), f"{name}.spectrum": each.spectrum.cpu().numpy()}
        recipes[name] = {"settings": observer, "noise": each.noise, "seed": version.task.seed}
    observers = [
        linear_observer(name, recipe, arrays, "validation", midpoint.device) for name, recipe in recipes.items()
    ]
    all_scores = score_cases(observers, version.stream("validation", training["validation_images"]))

    records = {}
    for (name, each), scores in zip(candidates.items(), all_scores, strict=True):
        summaries = [validation_summary(column) for column in scores.T]
        chosen = int(np.argmax([summary["validation_auc"] for summary in summaries]))
        records[name] = summaries[chosen] | {"chosen": chosen, "lambdas": list(each.thresholds)} | recipes[name]
    np.savez(output / "templates.npz", **arrays)
    write_record(output, {"observers": records, "training_images": training["images"]})


def _fit_own(observer: Settings, signal: Values, version: Version, training: Settings) -> tuple[Candidates, Tensor]:
    outputs = user_outputs(observer, signal)
    size = outputs(version.cases("validation", 0, 2)).shape[1]
    if size == 1 and not observer["internal_noise"]:  # a score as it stands needs no training images
        return Candidates(torch.ones(1, 1).double(), torch.empty(0)), torch.zeros(1).double()
    classes, midpoint = second_order(version, training, outputs, size)
    if size == 1:  # never flipped
        noise = float(observer["internal_noise"] * classes.covariance) ** 0.5
        return Candidates(torch.ones(1, 1).double(), torch.empty(0), noise=noise), midpoint
    return weigh_channels(classes, observer["internal_noise"]), midpoint


def second_order(
    version: Version, training: Settings, outputs: Observer = PIXELS, size: int = 0
) -> tuple[SecondOrder, Tensor]:
    """The classes' covariance and mean difference, and the midpoint of their means: of pixels, or `size` outputs."""
    absent, present = (Moments(size or version.crop**2, version.task.device) for _ in range(2))
    for images in track(version.stream("train", training["images"]), len(chunks(training["images"])), "covariance"):
        values = outputs(images)
        absent.add(values[0::2])
        present.add(values[1::2])
    difference = present.mean - absent.mean
    if training["mean_difference"] == "twins":
        difference = torch.zeros_like(difference)
        for chunk, count in track(layout := chunks(training["twins"]), len(layout), "twins"):
            first, second = (outputs(images).double() for images in version.twins(chunk, count))
            difference += (second - first).sum(0).flatten() / training["twins"]
    return SecondOrder(absent.covariance.lerp_(present.covariance, 0.5), difference), (absent.mean + present.mean) / 2
