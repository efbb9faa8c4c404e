"""What an observer's test comes to, and its files: scores.csv, and placements.npz with what its intervals need."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from dprime.core.scores import Scores
from dprime.io.score_files import read_score_file, write_scores
from dprime.statistics.delong import Placements


@dataclass
class Tested:
    scores: Scores
    cases: Placements  # of a linear observer, they are extrapolated to unlimited training
    # With several lambdas, as they were trained: at the `chosen`, the `largest` and the `smallest`.
    sweep: dict[str, Placements] = field(default_factory=dict)


def save_tested(folder: Path, observers: Mapping[str, Tested]) -> None:
    """An array's name has its observer's column, which of its placements it is from, and its field there."""
    write_scores(folder / "scores.csv", {name: each.scores for name, each in observers.items()})
    arrays: dict[str, Any] = {}
    for name, tested in observers.items():
        for which, cases in ({"result": tested.cases} | tested.sweep).items():
            fields = {key: values for key, values in vars(cases).items() if isinstance(values, np.ndarray)}
            fields |= {f"refits {source}": errors for source, errors in cases.refits.items()}
            arrays |= {f"{name}|{which}|{key}": values for key, values in fields.items()}
    np.savez(folder / "placements.npz", twins=tested.scores.twins, **arrays)


def load_tested(folder: Path) -> dict[str, Tested]:
    with np.load(folder / "placements.npz") as file:
        arrays = dict(file)
    twins, found = bool(arrays.pop("twins")), {}
    fields: dict[str, dict[str, dict[str, Any]]] = defaultdict(lambda: defaultdict(lambda: {"refits": {}}))
    for key, values in arrays.items():
        name, which, what = key.rsplit("|", 2)
        place = fields[name][which]["refits"] if what.startswith("refits ") else fields[name][which]
        place[what.removeprefix("refits ")] = values
    for name, scores in read_score_file(folder / "scores.csv").items():
        sweep = {which: Placements(**each) for which, each in fields[name].items()}
        found[name] = Tested(replace(scores, twins=twins), sweep.pop("result"), sweep)
    return found
