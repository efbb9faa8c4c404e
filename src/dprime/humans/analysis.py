"""The multi-reader analysis of some ratings, and the size of the next study, as plain data."""

import math
from dataclasses import asdict
from itertools import combinations, permutations
from typing import Any

from dprime.errors import DprimeError
from dprime.io.rated import Rated
from dprime.statistics.jackknife import Merit
from dprime.statistics.mrmc import ReaderMean, obuchowski_rockette, reader_mean
from dprime.statistics.sizing import Pilot

PANELS = (3, 4, 5, 6, 8, 10, 12, 15, 20)  # numbers of readers


def analysis(rated: Rated, margin: float | None) -> dict[str, Any]:
    """Of the AUC, and under `measures`, the same of whatever else the answers show."""
    result = _of_measure(rated, "auc", rated.aucs, margin)
    notes = {
        "there is one reader, so intervals and tests are for that reader alone.": len(rated.readers) == 1,
        "there is one treatment, so there is nothing to compare.": len(rated.treatments) == 1,
        "where neither readers nor cases vary, as when every rating is right, there is no interval and no test.": any(
            not row["standard_error"] for row in (*result["treatments"], *result["comparisons"])
        ),
    }
    return result | {
        "n_readers": len(rated.readers),
        "n_absent": rated.n_absent,
        "n_present": rated.n_present,
        "forced_choice": rated.forced,
        "margin": margin,
        "measures": {name: _of_measure(rated, name, merit, margin) for name, merit in rated.others.items()},
        "notes": rated.notes + [note for note, applies in notes.items() if applies],
    }


def _of_measure(rated: Rated, measure: str, merits: Merit, margin: float | None) -> dict[str, Any]:
    def spread(mean: ReaderMean) -> dict[str, float]:
        return {"standard_error": mean.standard_error, "df": mean.df}

    by_name = {name: merits[index] for index, name in enumerate(rated.treatments)}
    treatments: list[dict[str, Any]] = []
    comparisons: list[dict[str, Any]] = []
    non_inferiority = []
    for name, merit in by_name.items():
        mean = reader_mean(merit)
        low, high = mean.interval((0, 1))
        readers = dict(zip(rated.readers, merit.value.tolist(), strict=True))
        if name in rated.standalone:
            readers = {rated.standalone[name]: mean.value}
        values = {measure: mean.value, f"{measure}_low": low, f"{measure}_high": high}
        treatments.append({"name": name, **values, **spread(mean), "readers": readers})
    for first, second in combinations(by_name, 2):
        mean = reader_mean(by_name[first] - by_name[second])
        low, high = mean.interval()
        names = {"first": first, "second": second}
        comparisons.append(names | {"difference": mean.value, "low": low, "high": high, **spread(mean), "p": mean.p})
    for first, second in permutations(by_name, 2) if margin else ():
        p = reader_mean(by_name[first] - by_name[second]).p_above(-(margin or 0))
        non_inferiority.append({"treatment": first, "reference": second, "p": p, "non_inferior": p < 0.025})
    tests = {"treatments": treatments, "comparisons": comparisons, "non_inferiority": non_inferiority}
    return asdict(obuchowski_rockette(merits)) | tests


def sizing(
    rated: Rated, effect: float, power: float, panels: list[int] | None
) -> tuple[list[dict[str, Any]], list[str]]:
    """For each two treatments and each number of readers, the cases that show a difference of `effect`; and notes."""
    if len(rated.readers) < 2:
        raise DprimeError("A pilot needs two readers or more, to show how much readers vary.")
    cases, names = rated.n_present if rated.forced else rated.n_absent + rated.n_present, rated.treatments
    pilots = {
        (names[first], names[second]): Pilot.of(rated.aucs[first] - rated.aucs[second], cases)
        for first, second in combinations(range(len(names)), 2)
    }
    notes = ["a small pilot measures the readers' variation roughly, and often too low. Take these sizes as the least."]
    if not pilots:
        pilots[names[0], "another"] = Pilot.of(rated.aucs[0], cases).doubled()
        notes = [
            "the pilot has one treatment, so the second is taken as independent of it. That errs on the large side."
        ]
    rows = []
    for (first, second), pilot in pilots.items():
        if not pilot.error:
            raise DprimeError(
                f"In the pilot, the cases show no variation between {first} and {second}. Use harder ones."
            )
        for readers in panels or PANELS:
            row = {"first": first, "second": second, "effect": effect, "readers": readers}
            needed = pilot.cases_needed(effect, readers, power)
            present = needed and math.ceil(needed * rated.n_present / cases)
            rows.append(
                row | {"cases": needed, "present": present, "power": needed and pilot.power(effect, readers, needed)}
            )
    return rows, notes
