"""Fit the linear observers of one version of the images, in one pass over its training set, and score with them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dprime.core.chunks import Split
from dprime.observers.linear import LinearObserver, LinearTraining
from dprime.observers.templates import fit_together, save_together
from dprime.workflow.jobs.inputs import open_version
from dprime.workflow.jobs.scores import write_test_scores


def train_linear_observers(
    output: Path, *, observers: Mapping[str, LinearObserver], training: LinearTraining, **version: Any
) -> None:
    observers = {name: each.replace() for name, each in observers.items()}  # other steps share the ones given
    counts: dict[Split, int] = {"train": training.images, "validation": training.validation_images}
    fit_together(observers, open_version(counts, twins=training.twin_count, **version))
    save_together(observers, output)
    write_test_scores(output, observers, version["images"])
