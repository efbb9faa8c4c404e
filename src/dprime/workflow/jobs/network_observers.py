"""Train a network observer, and score with it."""

from pathlib import Path
from typing import Any

from dprime.core.chunks import Split
from dprime.observers.kinds import load_observer
from dprime.observers.networks import ResNet
from dprime.workflow.jobs.inputs import open_version
from dprime.workflow.jobs.scores import write_test_scores


def train_network_observers(
    output: Path, *, name: str, observer: ResNet, start: Path | None = None, **version: Any
) -> None:
    counts: dict[Split, int] = {"train": observer.training.images, "validation": observer.training.validation_images}
    observer = observer.replace(start=load_observer(start, str(observer.start)) if start else None)
    observer.fit(open_version(counts, **version)).save(output)
    write_test_scores(output, {name: observer}, version["images"])
