"""Everything that one study measured, read back from its steps' folders."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dprime.core.scores import Scores
from dprime.io.records import Settings, read_record, within_results
from dprime.io.score_files import read_score_file
from dprime.io.store import Store
from dprime.report.tables.searched import Searched
from dprime.statistics.roc import Roc
from dprime.statistics.summary import roc_of

MEASURES = ("mse", "psnr", "ssim")
CAPACITY = "blocks"  # the variable over which the best observer is chosen on validation data


@dataclass(kw_only=True)
class Version:
    """One version of a task's images."""

    images: str
    variables: dict[str, Any]
    fidelity: dict[str, NDArray[np.float64]]  # one value an image; empty for hr
    record: Settings = field(default_factory=dict)  # of its restorer, if any
    frequencies: Sequence[Sequence[float]] = ()  # rows of a frequency, the noise power and the signal transfer

    @property
    def learned(self) -> bool:
        return self.record.get("learned", True)


@dataclass(kw_only=True)
class Outcome:
    """One observer on one version."""

    images: str
    observer: str
    variables: dict[str, Any]
    roc: Roc
    record: Settings
    learned: bool  # the observer, and its restorer too
    scores: Scores | None = None
    file: str = ""  # the file, within the results' work folder
    column: str = ""
    repeat: int = 0
    spectrum: NDArray[np.float64] | None = None
    sweep: dict[str, Roc] = field(default_factory=dict)  # at the largest and the smallest lambda
    search: Searched | None = None

    @property
    def from_random_weights(self) -> bool:
        return self.record.get("network", {}).get("backbone") == "random"


@dataclass
class Results:
    study: str
    margin: float
    image_sets: list[Version]
    outcomes: list[Outcome]  # of the first training
    repeats: list[Outcome] = field(default_factory=list)  # of every training

    def where(self, images: str | None = None, observer: str | None = None, **variables: Any) -> list[Outcome]:
        return [
            each
            for each in self.outcomes
            if images in (None, each.images)
            and observer in (None, each.observer)
            and variables.items() <= each.variables.items()
        ]

    def partner(self, outcome: Outcome, images: str) -> Outcome | None:
        """The same observer on hr or lr, which lack any variable of a restorer."""
        others = self.where(images, outcome.observer)
        return next((other for other in others if other.variables.items() <= outcome.variables.items()), None)

    def best_depth(self, outcome: Outcome) -> Outcome:
        """Of the observers that differ from this one in depth alone, the best on validation data."""
        rest = {name: value for name, value in outcome.variables.items() if name != CAPACITY}
        return max(self.where(outcome.images, outcome.observer, **rest), key=lambda each: each.record["validation_auc"])


def read_results(settings: Settings, folders: Sequence[Path]) -> Results:
    by_name = {folder.stem: folder for folder in folders}
    read_scores = cache(read_score_file)
    image_sets: dict[str, Version] = {}
    first_sets, outcomes = {}, []
    for row in settings["rows"]:
        steps = {key: by_name[name] for key, name in row["steps"].items()}
        if (name := steps["images"].stem) not in image_sets:
            image_sets[name] = _image_set(row, steps)
        if row["repeat"] == 0:
            first_sets[name] = image_sets[name]

        record, spectrum, search, sweep = read_record(steps["observer"]), None, None, {}
        scores = read_scores(steps["scores"] / "scores.csv")[row["column"]]
        if "observers" in record:
            record = record["observers"][row["observer"]] | {"training_images": record["training_images"]}
            spectrum = np.load(steps["observer"] / "templates.npz")[f"{row['observer']}.spectrum"]
            columns = read_scores(steps["scores"] / "sweep.csv")
            ends = {end: f"{row['column']} {end} lambda" for end in ("largest", "smallest")}
            sweep = {end: roc_of(columns[column]) for end, column in ends.items() if column in columns}
        elif settings["task"]["task"]["anywhere"]:
            record |= read_record(steps["scores"])
            search = Searched.read(steps["scores"], record["matched_pc"], read_record(steps["images"]))
        outcomes.append(
            Outcome(
                **{key: row[key] for key in ("images", "observer", "variables", "repeat", "column")},
                roc=roc_of(scores),
                scores=scores,
                record=record,
                learned=record["learned"] and image_sets[name].learned,
                file=f"{within_results(steps['scores'])}/scores.csv",
                spectrum=spectrum,
                sweep=sweep,
                search=search,
            )
        )
    first = [outcome for outcome in outcomes if outcome.repeat == 0]
    return Results(settings["study"], settings["margin"], list(first_sets.values()), first, outcomes)


def _image_set(row: Settings, steps: dict[str, Path]) -> Version:
    store = Store(steps["images"])
    columns = list(store.read("fidelity").astype(np.float64).T) if store.count("fidelity") else []
    return Version(
        images=row["images"],
        variables=row["image_variables"],
        fidelity=dict(zip(MEASURES, columns, strict=False)),
        record=read_record(steps["restorer"]) if "restorer" in steps else {},
        frequencies=store.read("frequencies").tolist() if store.count("frequencies") else (),
    )
