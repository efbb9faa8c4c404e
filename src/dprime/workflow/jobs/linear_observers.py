"""Fit the linear observers of one version of the images, in one pass over its training set, and score with them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from dprime.core.chunks import Split
from dprime.core.devices import best_device
from dprime.evaluation.held_out import read_held_out
from dprime.evaluation.tested import Tested, save_tested
from dprime.evaluation.twin_cases import TwinCases
from dprime.observers.channelised import FewOutputs
from dprime.observers.linear import LinearObserver, LinearTraining
from dprime.observers.templates import fit_together, save_together
from dprime.simulation.stored import open_store
from dprime.workflow.jobs.inputs import open_version


def train_linear_observers(
    output: Path,
    *,
    observers: Mapping[str, LinearObserver],
    crossed: Sequence[str],
    images: Path,
    training: LinearTraining | None = None,
    **version: Any,
) -> None:
    """Those named in `crossed` are cross-validated on the test cases. The others have the `training` set."""
    observers = {name: each.replace() for name, each in observers.items()}  # other steps share the ones given
    stored, tested = open_store(images, best_device()), {}
    if training:
        held_out = {name: each for name, each in observers.items() if name not in crossed}
        counts: dict[Split, int] = {"train": training.images, "validation": training.validation_images}
        fit_together(held_out, open_version(counts, images=images, twin_count=training.twin_count, **version))
        tested = read_held_out(held_out, stored)
    if crossed:
        few = {name: cast(FewOutputs, observers[name]) for name in crossed}
        fit_together(few, cases := TwinCases(stored.batches("test"), stored.seed))
        for name, outputs in cases.outputs(few).items():
            outputs.save(output, name)
            placements, scores = outputs.cross_validate()
            tested[name] = Tested(scores, placements)
    save_together(observers, output)
    save_tested(output, tested)
