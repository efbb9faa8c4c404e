"""What `evaluate` finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Any

from dprime.core.observer import Observer
from dprime.core.words import name_of
from dprime.evaluation.answer import answer, as_text
from dprime.evaluation.ceiling import MEASUREMENT
from dprime.evaluation.doses import saving_in_words
from dprime.evaluation.labels import Label
from dprime.evaluation.regions import Window
from dprime.evaluation.small_table import verdict_table
from dprime.evaluation.survey import Survey
from dprime.statistics.roc import Roc
from dprime.statistics.summary import MARGIN

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Row = dict[str, Any]
VARIABLES = ("region", "dose")


@dataclass
class Evaluation:
    """What `evaluate` finds. Print it to see the answer and a small table.

    Attributes:
        detection: A dictionary for each observer on each version, with the columns of
            [`detection.csv`](outputs.md#detectioncsv), such as `auc` and `dprime`.
        comparisons: A dictionary for each version against the first, with the columns of
            [`comparisons.csv`](outputs.md#the-other-tables), such as `dprime_change` and `verdict`.
        doses: If the versions have several doses, the rows of `dose.csv`.
        scores: For each version, the arrays `label` and `case`, and each observer's scores under its name.
        signal: For your own images, which signal was looked for, and where.
        notes: What you must know to read the numbers rightly.
        methods: A methods paragraph.

    Examples:
        >>> import numpy as np
        >>> import dprime as dp
        >>> noise, spot = np.random.default_rng(0).normal(size=(2, 500, 8, 8)), np.pad(np.full((2, 2), 0.5), 3)
        >>> result = dp.evaluate(noise[0], noise[1] + spot, signal=spot, observers=["npw"])
        >>> result.answer.startswith("The detectability d′ of the signal is")
        True
    """

    detection: list[Row] = field(default_factory=list)
    comparisons: list[Row] = field(default_factory=list)
    doses: list[Row] = field(default_factory=list)
    scores: dict[str, dict[str, Any]] = field(default_factory=dict)
    signal: str = ""
    notes: list[str] = field(default_factory=list)
    methods: str = ""
    margin: float = MARGIN
    observers: dict[str, dict[str, Observer]] = field(default_factory=dict, repr=False)  # as each version used them
    surveyed: dict[str, tuple[Window, Survey]] = field(default_factory=dict, repr=False)  # of each version
    curves: dict[tuple[Label, str], Roc] = field(default_factory=dict, repr=False)  # of each version and observer

    @property
    def answer(self) -> str:
        """Whether each version helps or hurts detection, in sentences, with any dose that it saves."""
        paragraphs = answer(as_text(self.detection), as_text(self.comparisons), VARIABLES, self.margin)
        # A version's pooled saving comes last, and so takes the place of those of its regions.
        savings = {row["images"]: row for row in self.doses if row["recommended"]}
        return "\n".join([*paragraphs, *(f"{name_of(name)}: {saving_in_words(row)}" for name, row in savings.items())])

    def __str__(self) -> str:
        table = verdict_table(as_text(self.detection), as_text(self.comparisons), VARIABLES)
        paragraphs = [*self.answer.splitlines(), table.caption, *(f"Note: {note}" for note in self.notes)]
        wrapped = [fill(paragraph, 100) for paragraph in paragraphs]
        wrapped.insert(len(self.answer.splitlines()), table.as_text())
        return "\n\n".join(wrapped)

    @classmethod
    def of_regions(cls, results: Mapping[str, "Evaluation"]) -> "Evaluation":
        """All in one. Its rows gain a `region`, and its versions are called `region: version`."""
        whole = cls(signal="; ".join(f"{region}: {each.signal}" for region, each in results.items()))
        for region, result in results.items():
            whole.detection += [{"region": region} | row for row in result.detection]
            whole.comparisons += [{"region": region} | row for row in result.comparisons]
            for key in ("scores", "observers", "surveyed"):
                getattr(whole, key).update({f"{region}: {name}": each for name, each in getattr(result, key).items()})
            for note in result.notes:
                is_shared = all(note in other.notes for other in results.values())
                whole.notes.append(note if is_shared else f"Region {region}, {note}")
        whole.notes = list(dict.fromkeys(whole.notes))
        return whole

    def plot(self, path: Path | str | None = None, *, regions: bool = False) -> "Figure":
        """A figure, which is saved at `path`. Of image sets, it has each version's d′ with its interval.

        Of absent and present images, it has each version's region, the signal's outline and the mean difference.
        With several doses, it has d′ against the dose instead, unless the `regions` are asked for.
        """
        from dprime.core.figure_style import check_picture_name
        from dprime.evaluation.plots import plot_dprimes, plot_regions

        if path:
            check_picture_name(Path(path))
        rows = [row for row in self.detection if row["images"] != MEASUREMENT]
        if len({row.get("dose") for row in rows}) > 1 and not regions:
            from dprime.evaluation.curve_plots import plot_curves

            figure = plot_curves(rows, "dose", "region")
        else:
            figure = plot_regions(self.surveyed) if self.surveyed else plot_dprimes(rows, self.comparisons)
        if path:
            figure.savefig(path, dpi=160, bbox_inches="tight")
        return figure
