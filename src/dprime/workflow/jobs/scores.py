"""Score the test cases, or those of another `split`, of one version of the images, with each of its observers."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from dprime.core.chunks import Split
from dprime.core.devices import best_device
from dprime.core.observer import Observer, score_together
from dprime.io.score_files import write_scores
from dprime.observers.kinds import load_observer
from dprime.observers.linear import LinearObserver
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
    """Writes scores.csv, and sweep.csv with the scores at both ends of each sweep of lambda."""
    ends = {
        f"{column} {end} lambda": each.replace().fitted(each.model, {"chosen": index})
        for column, each in observers.items()
        for end, index in (("largest", 0), ("smallest", -1))
        if isinstance(each, LinearObserver) and len(each.model.lambdas) > 1
    }
    scores = score_together({**observers, **ends}, open_store(images, best_device()), split)
    write_scores(output / "scores.csv", {column: scores[column] for column in observers})
    write_scores(output / "sweep.csv", {column: scores[column] for column in ends or observers})
