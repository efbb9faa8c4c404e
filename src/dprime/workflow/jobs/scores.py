"""Score the test cases, or those of another `split`, of one version of the images, with each of its observers."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from dprime.core.chunks import Split
from dprime.core.devices import best_device
from dprime.core.observer import Observer
from dprime.evaluation.held_out import read_held_out
from dprime.evaluation.tested import save_tested
from dprime.observers.kinds import load_observer
from dprime.simulation.stored import open_store


def score_test_cases(
    output: Path,
    *,
    columns: Mapping[str, tuple[str, str]],
    images: Path,
    observers: Sequence[Path],
    split: Split = "test",
) -> None:
    """`columns` has each one's observer, and the name of the step that trained it."""
    folders = {folder.name: folder for folder in observers}
    loaded = {column: load_observer(folders[step], name) for column, (name, step) in columns.items()}
    write_test_scores(output, loaded, images, split)


def write_test_scores(output: Path, observers: Mapping[str, Observer], images: Path, split: Split = "test") -> None:
    save_tested(output, read_held_out(observers, open_store(images, best_device()), split))
