"""Read a study's results back from its steps' folders, and sum up the trainings of its networks."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from dprime.evaluation.ceiling import BOUND, IDEAL, SAMPLED, Ceiling
from dprime.evaluation.tested import load_tested
from dprime.evaluation.twin_outputs import TwinOutputs, anchored
from dprime.io.records import Settings, read_record, within_results
from dprime.io.score_files import read_score_file
from dprime.io.store import Store
from dprime.report.tables.results import MEASURES, Outcome, Results, Version
from dprime.report.tables.searched import Searched
from dprime.statistics.roc import Roc
from dprime.statistics.spread import pooled_spread
from dprime.statistics.summary import roc_of
from dprime.statistics.training import over_trainings

Trained = list[Outcome]  # one condition, in each of several trainings


def read_results(settings: Settings, folders: Sequence[Path]) -> Results:
    steps = _Steps(folders, is_search=settings["task"]["task"]["anywhere"])
    outcomes = [steps.outcome(row) for row in settings["rows"]]
    first = [(row, each) for row, each in zip(settings["rows"], outcomes, strict=True) if each.repeat == 0]

    def trainings(of: str, row: Settings) -> list[Settings]:
        keys = "images", "observer", "variables"
        further = [each for each in settings["retrained"] if each["retrained"] == of]
        return [each for each in further if all(each[key] == row[key] for key in keys)]

    # The restorers' spreads come first, since they are of single trainings of the observers.
    restored = [(row, each, further) for row, each in first if (further := trainings("restorer", row))]
    _add_restorer_spreads([[outcome, *map(steps.outcome, further)] for _, outcome, further in restored])
    versions = {steps.version(row): [*map(steps.version, further)] for row, _, further in restored}
    _add_fidelity_spreads([[version, *further] for version, further in versions.items()])
    _sum_up_observers([[outcome, *map(steps.outcome, trainings("observer", row))] for row, outcome in first])

    image_sets = list(dict.fromkeys(steps.version(row) for row, _ in first))
    results = Results(settings["study"], settings["margin"], image_sets, [each for _, each in first], outcomes)
    results.recommended, results.paper_share = settings["recommended"], settings["paper_share"]
    results.baseline = settings["baseline"]
    for outcome in results.outcomes:
        lr = results.partner(outcome, "lr")
        if outcome.outputs and lr and lr.outputs and outcome.outputs.cases < lr.outputs.cases:
            outcome.roc = anchored(outcome.outputs, lr.outputs, lr.roc.auc)
    _add_ceilings(first, steps)
    return results


def _add_ceilings(outcomes: Sequence[tuple[Settings, Outcome]], steps: "_Steps") -> None:
    by_measurement = defaultdict(list)
    for row, outcome in outcomes:
        if "measurement" in row:
            by_measurement[row["measurement"]].append((row, outcome))
    for members in by_measurement.values():
        row = members[0][0]
        record, scores = {"method": BOUND, "note": row["no_ideal"]}, None
        if not row["no_ideal"]:
            record = read_record(folder := steps.folders[row["steps"]["ceiling"]])
            scores = load_tested(folder)[IDEAL].scores if record["method"] == SAMPLED else None
        ceiling = Ceiling.of(record, scores, [outcome.roc for _, outcome in members])
        for _, outcome in members:
            outcome.ceiling = ceiling


class _Steps:
    def __init__(self, folders: Sequence[Path], *, is_search: bool) -> None:
        self.folders, self.is_search = {folder.stem: folder for folder in folders}, is_search
        self.tested, self.versions = cache(load_tested), dict[str, Version]()

    def version(self, row: Settings) -> Version:
        name = row["steps"]["images"]
        if name not in self.versions:
            store = Store(self.folders[name])
            columns = list(store.read("fidelity").astype(np.float64).T) if store.count("fidelity") else []
            self.versions[name] = Version(
                images=row["images"],
                variables=row["image_variables"],
                fidelity=dict(zip(MEASURES, columns, strict=False)),
                record=read_record(self.folders[row["steps"]["restorer"]]) if "restorer" in row["steps"] else {},
                frequencies=store.read("frequencies").tolist() if store.count("frequencies") else (),
            )
        return self.versions[name]

    def outcome(self, row: Settings) -> Outcome:
        steps, name = {key: self.folders[name] for key, name in row["steps"].items()}, row["observer"]
        record = read_record(steps["observer"])
        found: dict[str, Any]
        if self.is_search:
            record |= read_record(steps["scores"])
            scores = read_score_file(steps["scores"] / "scores.csv")[row["column"]]
            search = Searched.read(steps["scores"], record["matched_pc"], read_record(steps["images"]))
            found = {"scores": scores, "roc": roc_of(scores), "search": search}
        else:
            tested = self.tested(steps["scores"])[row["column"]]
            sweep = {end: Roc.of(cases) for end, cases in tested.sweep.items()}
            found = {"scores": tested.scores, "roc": Roc.of(tested.cases), "sweep": sweep}
        if "observers" in record and not self.is_search:
            record = record["observers"][name]
            found["spectrum"] = np.load(steps["observer"] / "templates.npz")[f"{name}.spectrum"]
            if (steps["scores"] / f"{name}.outputs.npz").exists():
                found["outputs"] = TwinOutputs.load(steps["scores"], name)
        return Outcome(
            **{key: row[key] for key in ("images", "observer", "variables", "repeat", "column", "cells")},
            record=record,
            learned=record.get("learned", True) and self.version(row).learned,
            file=f"{within_results(steps['scores'])}/scores.csv",
            **found,
        )


def _alike[Measured](
    conditions: Sequence[list[Measured]], key: Callable[[Measured], Hashable]
) -> list[list[list[Measured]]]:
    """Groups of conditions whose trainings may be taken to vary alike, so that their spreads can be pooled."""
    groups = defaultdict(list)
    for trained in conditions:
        groups[key(trained[0])].append(trained)
    return list(groups.values())


def _observer(outcome: Outcome) -> Hashable:
    return outcome.observer, outcome.variables.get("training_images")


def _sum_up_observers(conditions: Sequence[Trained]) -> None:
    """Each first training comes to stand for them all. In search it keeps its own values, with wider intervals."""
    for group in _alike([trained for trained in conditions if len(trained) > 1], _observer):
        rocs = [[each.roc for each in trained] for trained in group]
        for trained, singly, roc in zip(
            group, rocs, over_trainings(rocs, averaged=not group[0][0].search), strict=True
        ):
            trained[0].roc, trained[0].trainings = roc, singly
        logs = [[each.search.logarithms for each in trained if each.search] for trained in group]
        for first in (trained[0] for trained in group):
            if first.search:
                spreads = {key: pooled_spread([each[key] for each in some] for some in logs) for key in logs[0][0]}
                first.search = replace(first.search, retrained=spreads)


def _add_restorer_spreads(conditions: Sequence[Trained]) -> None:
    # Restorers do not vary alike: a GAN's trainings differ far more than those on MSE alone.
    for group in _alike(conditions, lambda outcome: (outcome.images, _observer(outcome))):
        spreads = {
            "dprime": pooled_spread([each.roc.dprime for each in trained] for trained in group),
            "decay": pooled_spread(np.log([each.decay for each in trained]).tolist() for trained in group),
        }
        for trained in group:
            trained[0].restorer_spreads = spreads


def _add_fidelity_spreads(versions: Sequence[list[Version]]) -> None:
    for group in _alike(versions, lambda version: version.images):
        spreads = {
            name: pooled_spread([np.log(abs(each.fidelity[name].mean())) for each in trained] for trained in group)
            for name in MEASURES
        }
        for trained in group:
            trained[0].restorer_spreads = spreads
