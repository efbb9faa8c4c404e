"""Everything that one study measured."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dprime.core.scores import Scores
from dprime.evaluation.ceiling import Ceiling
from dprime.evaluation.twin_outputs import TwinOutputs, judged_after_stopping
from dprime.io.records import Settings
from dprime.report.tables.searched import Searched
from dprime.statistics.roc import Roc
from dprime.statistics.spread import Spread
from dprime.statistics.summary import judged

MEASURES = ("mse", "psnr", "ssim")
CAPACITY = "blocks"  # the variable over which the best observer is chosen on validation data


@dataclass(kw_only=True, eq=False)
class Version:
    """One version of a task's images."""

    images: str
    variables: dict[str, Any]
    fidelity: dict[str, NDArray[np.float64]]  # one value an image; empty for hr
    record: Settings = field(default_factory=dict)  # of its restorer, if any
    frequencies: Sequence[Sequence[float]] = ()  # rows of a frequency, the noise power and the signal transfer
    # Between the trainings of its restorer, of the logarithm of each measure's mean.
    restorer_spreads: dict[str, Spread] = field(default_factory=dict)

    @property
    def learned(self) -> bool:
        return self.record.get("learned", True)


@dataclass(kw_only=True, eq=False)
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
    cells: dict[str, float] = field(default_factory=dict)  # what follows from its system's settings
    spectrum: NDArray[np.float64] | None = None
    sweep: dict[str, Roc] = field(
        default_factory=dict
    )  # as trained: at the chosen, the largest and the smallest lambda
    ceiling: Ceiling | None = None  # of the measurement behind its images
    search: Searched | None = None
    trainings: list[Roc] = field(default_factory=list)  # each of a network's, of which `roc` sums up all
    outputs: TwinOutputs | None = None  # if it was cross-validated
    # Between the trainings of its restorer: of its `dprime`, and of the logarithm of its `decay`.
    restorer_spreads: dict[str, Spread] = field(default_factory=dict)

    @property
    def decay(self) -> float:
        """Its covariance's largest singular value over the median one."""
        if self.spectrum is None or not self.spectrum.size or not np.median(self.spectrum) > 0:
            return np.nan
        return float(self.spectrum[0] / np.median(self.spectrum))

    @property
    def from_random_weights(self) -> bool:
        return self.record.get("network", {}).get("backbone") == "random"


@dataclass
class Results:
    study: str
    margin: float
    image_sets: list[Version]
    outcomes: list[Outcome]  # of the first repeat
    repeats: list[Outcome] = field(default_factory=list)  # of every repeat
    recommended: str | None = None  # the observer whose verdict leads
    level: float = 0.95  # of every interval of a change, so that all of them hold together
    baseline: str = "lr"  # what the study calls its lr images
    paper_share: float = 1.0  # the least that one of its sets of images is of the paper's

    def judged(self, first: Outcome, second: Outcome) -> dict[str, Any]:
        """The cells of a row that compares them."""
        learned = first.learned, second.learned
        if first.outputs and second.outputs and first.outputs.cases != second.outputs.cases:
            row = judged_after_stopping(first.outputs, second.outputs, self.margin, learned=learned, level=self.level)
        else:
            row = judged(first.roc, second.roc, self.margin, learned=learned, level=self.level)
        return row | {"learned": all(learned)}

    def references(self, images: str) -> list[str]:
        """The versions that this one is compared with."""
        return {"hr": [self.baseline], self.baseline: []}.get(images, [self.baseline, "hr"])

    def where(self, images: str | None = None, observer: str | None = None, **variables: Any) -> list[Outcome]:
        images = self.baseline if images == "lr" else images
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

    def version_of(self, outcome: Outcome) -> Version:
        sets = (each for each in self.image_sets if each.images == outcome.images)
        return next(each for each in sets if each.variables.items() <= outcome.variables.items())

    def best_depth(self, outcome: Outcome) -> Outcome:
        """Of the observers that differ from this one in depth alone, the best on validation data."""
        rest = {name: value for name, value in outcome.variables.items() if name != CAPACITY}
        return max(
            self.where(outcome.images, outcome.observer, **rest), key=lambda each: each.record.get("validation_auc", 0)
        )
