"""What one observer's search trials come to."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from dprime.core.arrays import Values
from dprime.io.records import Settings
from dprime.statistics.roc import roc
from dprime.statistics.search import Estimate, Trials, best_pc, crossing, pc_interval, proportion_correct, resampled_pc
from dprime.statistics.spread import Spread, widened
from dprime.statistics.summary import roc_of

MEASURES = ("pc", "auc", "lroc_area")


@dataclass
class Searched:
    trials: Trials
    thresholds: Values  # chosen on validation cases, one for each gain
    target: float | None  # the proportion correct at which amplitudes are matched
    version: Settings  # the record of its images
    retrained: Mapping[str, Spread] = field(default_factory=dict)  # of `logarithms`, between a network's trainings

    @classmethod
    def read(cls, folder: Path, target: float | None, version: Settings) -> "Searched":
        with np.load(folder / "trials.npz") as file:
            arrays = dict(file)
        thresholds = arrays.pop("thresholds")
        return cls(Trials(**arrays), thresholds, target, version)

    @property
    def unit(self) -> float:
        """The amplitude at gain 1. With two kinds of lesion, amplitudes are multiples of their references."""
        amplitudes = self.version["amplitudes"]
        return (amplitudes[0] if len(amplitudes) == 1 else 1.0) if self.version["inserted"] else np.nan

    @cached_property
    def pcs(self) -> list[Estimate]:
        resamples = resampled_pc(self.trials, self.thresholds)
        return [
            Estimate(pc, resamples[:, index], self.retrained.get("pc", Spread()))
            for index, pc in enumerate(proportion_correct(self.trials, self.thresholds))
        ]

    @property
    def reference_pc(self) -> Estimate:
        return self.pcs[self.trials.reference]

    @cached_property
    def amplitude(self) -> Estimate | None:
        """At which the proportion correct reaches the target, if the tested amplitudes span that."""
        values, resamples = np.array([pc.value for pc in self.pcs]), np.stack([pc.resamples for pc in self.pcs], 1)
        if not self.target or not values[0] < self.target <= values.max():
            return None
        value, spread = (self.unit * crossing(self.trials.gains, pcs, self.target) for pcs in (values, resamples))
        return Estimate(float(value), spread, self.retrained.get("amplitude", Spread()))

    @property
    def logarithms(self) -> dict[str, float]:
        """Of its matched amplitude, and of its measures at the reference amplitude."""
        measures = self.measures[self.trials.reference]
        values = {name: measures[name] for name in MEASURES} | {"amplitude": self.amplitude and self.amplitude.value}
        return {name: math.log(value) if value else math.nan for name, value in values.items()}

    @cached_property
    def measures(self) -> list[dict[str, float]]:
        """At each gain."""
        trials, rows = self.trials, []
        for index, (pc, best) in enumerate(zip(self.pcs, best_pc(trials)[0], strict=True)):
            low, high = pc_interval(pc.value, pc.resamples, trials.labels)
            row = {"pc": pc.value, "pc_low": low, "pc_high": high, "pc_best": best}
            for name, curve in {
                "auc": roc_of(trials.at(index)),
                "lroc_area": roc(trials.labels, self.localised(index), clusters=trials.groups),
            }.items():
                row |= {name: curve.auc, f"{name}_low": curve.auc_low, f"{name}_high": curve.auc_high}
            for name in MEASURES:
                spread = self.retrained.get(name, Spread()).times(row[name] ** 2)
                low, high = widened(row[name], row[f"{name}_low"], row[f"{name}_high"], spread)
                row |= {f"{name}_low": max(low, 0), f"{name}_high": min(high, 1)}
            rows.append(row)
        return rows

    def localised(self, index: int) -> Values:
        """Scores, in which a lesion that was not pointed at ranks last. Their ROC is the localisation ROC."""
        return np.where((self.trials.labels == 1) & ~self.trials.hits[:, index], -np.inf, self.trials.scores[:, index])
