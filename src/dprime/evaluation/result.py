"""What `evaluate` finds."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dprime.core.observer import Observer
from dprime.evaluation.regions import Window
from dprime.evaluation.survey import Survey

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Row = dict[str, Any]


@dataclass
class Evaluation:
    detection: list[Row] = field(default_factory=list)  # rows of detection.csv
    comparisons: list[Row] = field(default_factory=list)  # rows of comparisons.csv
    scores: dict[str, dict[str, Any]] = field(default_factory=dict)  # of each version: label, case, and each observer's
    signal: str = ""  # which signal was looked for, and where
    notes: list[str] = field(default_factory=list)  # what must be known to read the numbers rightly
    methods: str = ""
    observers: dict[str, dict[str, Observer]] = field(default_factory=dict, repr=False)  # as each version used them
    surveyed: dict[str, tuple[Window, Survey]] = field(default_factory=dict, repr=False)  # of each version

    def plot(self, path: Path | str | None = None) -> "Figure":
        """A figure, which is saved at `path`. Of image sets, it has each version's d′ with its interval.

        Of absent and present images, it has each version's region, the signal's outline and the mean difference.
        """
        from dprime.core.figure_style import check_picture_name
        from dprime.evaluation.plots import plot_dprimes, plot_regions

        if path:
            check_picture_name(Path(path))
        figure = plot_regions(self.surveyed) if self.surveyed else plot_dprimes(self.detection, self.comparisons)
        if path:
            figure.savefig(path, dpi=160, bbox_inches="tight")
        return figure
