"""The ideal observer, which reads the measurement itself. No observer of any restored image can do better."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field

from dprime.core.chunks import Split
from dprime.core.image_set import ImageSet
from dprime.core.observer import Observer, score_batches
from dprime.core.settings import Whole
from dprime.errors import DprimeError
from dprime.io.records import write_record

if TYPE_CHECKING:
    from dprime.core.scores import Scores
    from dprime.core.system import System
    from dprime.core.task import Task

MOST_LUMPS, LARGEST_SAMPLED = 20, 128  # the mean number in an image, and its pixels a side


class NoIdeal(DprimeError):
    """The task has no ideal observer that can be trusted."""


def why_no_ideal(task: Task, system: System) -> str | None:
    """A sentence on why no ideal observer is known. None if one is."""
    return (reason := _obstacle(task, system)) and f"No ideal observer is known for this task, since {reason}."


def _obstacle(task: Task, system: System) -> str | None:
    background: Any = task.background
    if background.distribution is None:
        return f"the background {background.kind} has no likelihood that can be computed or sampled"
    if not task.signal.is_known or task.anywhere:
        return "the signal varies from case to case"
    if not system.has_known_noise:
        return "the system's noise is unknown, or has no constant part"
    if background.distribution == "lumps" and not system.white_noise_sd:
        return "lumps are sampled only under blur, with a sigma_p of 0"
    if background.distribution == "lumps" and (background.lumps > MOST_LUMPS or background.size > LARGEST_SAMPLED):
        return f"the sampler takes up to {MOST_LUMPS} lumps, in up to {LARGEST_SAMPLED} pixels a side"
    return None


class Ideal(Observer):
    """`ideal`: the best observer that there can be. It reads the whole measurement behind simulated images.

    Its score is the likelihood ratio. That has a closed form for a known or a Gaussian background, and its `record`
    then has the exact `dprime`. For the background `Lumpy` it is sampled by Markov chains, and scores are refused
    unless those have mixed.

    Examples:
        >>> import dprime as dp
        >>> task = dp.Task(dp.LowContrastPhantom(size=32), dp.Insert(diameter=5))
        >>> round(dp.Ideal().fit(dp.simulate(task, dp.CT())).record["dprime"], 1)
        3.3
    """

    kind: Literal["ideal"] = "ideal"
    steps: Whole = Field(default=6000, ge=10, le=10_000_000)
    """Of each Markov chain, where it is sampled. One that starts from nothing first searches for as many."""
    start: Literal["nothing", "truth"] = "nothing"
    """Which chains give the scores: those that start with no lumps, or at the true ones. The others are the check."""

    def describe(self) -> str:
        return "the ideal observer of the measurement"

    def fit(self, images: ImageSet) -> Self:
        from dprime.observers.ideal_linear import ideal_template
        from dprime.observers.lump_tables import LumpTables

        simulator = _simulator(images)
        if reason := why_no_ideal(simulator.task, simulator.system):
            raise NoIdeal(reason)
        if simulator.task.background.distribution == "lumps":
            return self.fitted(LumpTables(simulator.task, simulator.system), {"method": "sampled"})
        template, dprime = ideal_template(simulator.task, simulator.system, simulator.device)
        return self.fitted(template, {"method": "exact", "dprime": dprime})

    def score(self, images: Any, split: Split = "test") -> Scores:
        from dprime.observers.ideal_sampled import sampled_scores

        _simulator(images)
        if self.record.get("method") == "sampled":
            scores, check = sampled_scores(self.model, images, split, steps=self.steps, start=self.start)
            self.record.update(check)
            return scores
        batches = (images.measurements(split, *part) for part in images.layout(split))
        return score_batches([lambda each: each.flatten(1).double() @ self.model.to(each.device)], batches)[0]

    def save(self, folder: Path | str) -> None:
        """It learns nothing, so only its settings are kept."""
        write_record(Path(folder), {"observers": {self.kind: {"settings": self}}})

    def load(self, folder: Path, name: str) -> Self:
        return self


def _simulator(images: Any) -> Any:
    if not hasattr(images, "measurements") or images.resolution == "hr":
        raise NoIdeal("The ideal observer reads the measurement, which only simulated lr images come with.")
    return images.simulator
