"""A study's human readings, beside its model observers' on the same cases."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from dprime.core.arrays import Values
from dprime.core.digest import digest
from dprime.core.progress import logger
from dprime.errors import DprimeError
from dprime.humans.answers import Reader, readers_of
from dprime.humans.marks import Marked, marked, stacked
from dprime.humans.study import ReaderStudy
from dprime.io.records import Settings, read_record
from dprime.report.tables.results import Results
from dprime.report.tables.searched import Searched
from dprime.statistics.jackknife import Merit


@dataclass
class Model:
    observer: str
    variables: Settings
    scores: Values  # of the test cases, by number
    search: Searched | None = None
    learned: bool = True
    from_random_weights: bool = False


@dataclass
class InForce:
    """What the run knows of one version of the images."""

    models: list[Model] = field(default_factory=list)
    references: list[str] = field(default_factory=list)  # the versions that it is compared with
    learned: bool = True  # its restorer


@dataclass
class Panel:
    """All readers of one reader study, on one version."""

    study: ReaderStudy
    observer: str  # their name in the tables
    version: int
    images: str
    variables: Settings
    margin: float
    readers: list[Reader]
    readings: list[Marked] = field(default_factory=list)  # one a reader; none if their images are no longer in force
    run: InForce = field(default_factory=InForce)

    def merit(self, measure: str, model: Marked | None = None) -> Merit:
        """A model stands in for each reader in turn: it varies with the cases, and not with who reads."""
        return stacked([model] * len(self.readers) if model else self.readings, measure)

    def models(self) -> Iterator[tuple[Model, Marked]]:
        """On the readers' trials. One that scored only the first test cases has those of them, if they are enough."""
        numbers = np.array([[self.study.cases[index].number for index in trial] for trial in self.study.trials])
        for model in self.run.models:
            like, read = self.readings[0], (numbers < len(model.scores)).all(1)
            first, last, labels = numbers[read, 0], numbers[read, -1], like.labels[read]
            reading = Marked(like.forced, labels, like.clusters[read], like.count, model.scores[last])
            if like.forced:
                reading.ratings = (reading.ratings > model.scores[first]) * 1.0 - (
                    reading.ratings < model.scores[first]
                )
            elif searched := model.search:
                at = searched.trials.reference
                reading.correct = (searched.trials.scores[last, at] > searched.thresholds[at]) == labels
                reading.found = searched.trials.hits[last, at]
            if all(len(np.unique(reading.clusters[labels == label])) > 1 for label in np.unique(like.labels)):
                yield model, reading


def read_panels(settings: Settings, checks: Sequence[Path], in_force: Callable[[Settings], InForce]) -> list[Panel]:
    by_name = {folder.stem: folder for folder in checks}
    panels: list[Panel] = []
    for planned in settings.get("readings", []):
        study = ReaderStudy(Path(planned["folder"]))
        readers = [reader for reader in readers_of(study) if reader.name in planned["answers"]]
        now = study.identity, {reader.name: digest(reader.answers) for reader in readers}
        if now != (planned["identity"], planned["answers"]):
            raise DprimeError(f"{study.folder} changed during the run. Run again.")
        observer = "humans_2afc" if study.method == "2afc" else "humans"
        readings, added = [marked(study, reader) for reader in readers], []
        for number, (shown, candidates) in enumerate(zip(study.versions, planned["versions"], strict=True)):
            same = next((about for check, about in candidates.items() if read_record(by_name[check])["same"]), None)
            about = same or shown
            added.append(
                Panel(study, observer, number, about["images"], about["variables"], settings["margin"], readers)
            )
            if same:
                added[-1].readings, added[-1].run = [each[number] for each in readings], in_force(same)
            else:
                logger.info("%s: the answers on %s are left out, as its images changed", study.folder, shown["name"])
        taken = [(each.observer, each.images, each.variables) for each in panels if each.readings]
        if any((observer, each.images, each.variables) in taken for each in added):
            for each in added:
                each.observer += f" ({study.folder.name})"
        panels += added
    return panels


def simulated_panels(settings: Settings, folders: Sequence[Path], results: Results) -> list[Panel]:
    by_name = {folder.stem: folder for folder in folders}
    return read_panels(settings, folders, partial(_simulated, settings, by_name, results))


def _simulated(settings: Settings, folders: dict[str, Path], results: Results, version: Settings) -> InForce:
    found = InForce(references=results.references(version["images"]))
    for row, outcome in zip((row for row in settings["rows"] if row["repeat"] == 0), results.outcomes, strict=True):
        if (steps := row["steps"])["images"] == version["key"] and outcome.scores:
            flags = outcome.search, outcome.learned, outcome.from_random_weights
            without_twins = outcome.scores.score[: len(outcome.scores.score) // (2 if outcome.scores.twins else 1)]
            found.models.append(Model(outcome.observer, outcome.variables, without_twins, *flags))
            found.learned = "restorer" not in steps or read_record(folders[steps["restorer"]]).get("learned", True)
    return found
