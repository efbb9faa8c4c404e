"""A table of labels and scores: a column for each set of scores, or a column that says which set a row is of."""

from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dprime.errors import DprimeError
from dprime.io.cells import fault, identities
from dprime.io.columns import Columns
from dprime.io.table import Table, opened_table

Whole = NDArray[np.int64]

MOST_SETS = 200


@dataclass
class ScoreSet:
    """One observer's scores. Two sets that have the same `cases` are paired."""

    labels: Whole
    scores: NDArray[np.float64]
    cases: Whole  # a number for each case, in rising order
    clusters: Whole | None  # rows that share one, such as regions of one patient, are not independent

    def is_paired_with(self, other: "ScoreSet") -> bool:
        return np.array_equal(self.cases, other.cases)


@dataclass
class ScoreTable:
    sets: dict[str, ScoreSet]
    notes: list[str]  # on how the file was read, and on whatever in it was not


def read_scores(path: Path, told: Columns | None = None) -> ScoreTable:
    with opened_table(path, ["label"], told) as table:
        labels = table.labels(table.require("label"))
        patient, case = table.find("patient"), table.find("case")
        groupings = [*table.find_all("treatment"), *table.find_all("reader")]
        if not (columns := table.scores()):
            raise DprimeError("there is no column of scores beside the label. Name one, as in --column score=NAME.")
        if case is None and groupings:  # the rows of one case then have to be found
            case = table.find("file")
        if not groupings and len(columns) == 1:
            _check_not_stacked(table, labels)
        ids = [identities(each)[1] for each in (patient, case) if each is not None]
        clusters, notes = None, []
        if (units := cluster_column(patient, case)) is not None:
            names, clusters = identities(units)
            notes.append(f"column {units.name!r} has {len(names):,} values. Rows that share one count as one cluster.")

        sets, values = {}, [table.numbers(column) for column in columns]
        _check_gaps(columns, values)
        for group, is_member in _groups(groupings, len(labels)).items():
            for column, scores in zip(columns, values, strict=True):
                if len(rows := np.flatnonzero(is_member & ~np.isnan(scores))):
                    name = f"{group}, {column.name}" if group and len(columns) > 1 else group or column.name
                    sets[name] = rows, scores
        if len(sets) > MOST_SETS:
            raise DprimeError(f"it has {len(sets):,} sets of scores, and the limit is {MOST_SETS}.")
        numbers = _case_numbers([rows for rows, _ in sets.values()], ids, labels)
        found = {}
        for name, (rows, scores) in sets.items():
            rows = rows[np.argsort(numbers[rows], kind="stable")]
            found[name] = ScoreSet(
                labels[rows], scores[rows], numbers[rows], None if clusters is None else clusters[rows]
            )
        notes += _pairing(found, has_ids=bool(ids))
        if groupings:
            notes.append(f"the rows are split by {' and '.join(repr(each.name) for each in groupings)}.")
        return ScoreTable(found, [*notes, *table.notes()])


def cluster_column(patient: pd.Series | None, case: pd.Series | None) -> pd.Series | None:
    """The column whose values are the independent units: the patient, unless each case holds several of those."""
    if patient is None or case is None:
        return case if patient is None else patient
    patients, cases = identities(patient)[1], identities(case)[1]
    is_nested = pd.Series(cases).groupby(patients).nunique().max() == 1
    return case if is_nested and cases.max() < patients.max() else patient


def _groups(groupings: list[pd.Series], rows: int) -> dict[str, NDArray[np.bool_]]:
    """Each combination of the groupings' values, by name, and which rows have it."""
    if not groupings:
        return {"": np.ones(rows, bool)}
    names, codes = zip(*map(identities, groupings), strict=True)
    groups, combined = pd.MultiIndex.from_arrays(codes).factorize()
    if len(combined) > MOST_SETS:
        raise DprimeError(f"it has {len(combined):,} values of {groupings[0].name!r}, and the limit is {MOST_SETS}.")
    return {
        ", ".join(of_column[code] for of_column, code in zip(names, values, strict=True)): groups == number
        for number, values in enumerate(combined)
    }


def _case_numbers(sets: list[Whole], ids: list[Whole], labels: Whole) -> Whole:
    """A number for each row. Rows of different sets share one if they have the same ids, label and turn."""
    if not ids or all(len(rows) == len(labels) for rows in sets):
        return np.arange(len(labels))
    first_set = np.empty(len(labels), np.int64)
    for number, rows in reversed(list(enumerate(sets))):
        first_set[rows] = number
    turns = pd.Series(labels).groupby([first_set, *ids, labels]).cumcount().to_numpy()
    return pd.MultiIndex.from_arrays([*ids, labels, turns]).factorize()[0]


def _check_gaps(columns: list[pd.Series], values: list[NDArray[np.float64]]) -> None:
    """Two columns may score the same rows, or wholly other rows. Any other gap is a score that was lost."""
    filled = [~np.isnan(each) for each in values]
    any_filled = np.any(filled, axis=0)
    for column, of_column in zip(columns, filled, strict=True):
        expected = np.any([other for other in filled if (other & of_column).any()] + [~any_filled], axis=0)
        if (expected & ~of_column).any():
            raise fault(column, expected & ~of_column, "{} is not a number")


def _pairing(sets: dict[str, ScoreSet], *, has_ids: bool) -> list[str]:
    unpaired = [(a, b) for a, b in combinations(sets, 2) if not sets[a].is_paired_with(sets[b])]
    for a, b in unpaired:
        if shared := len(np.intersect1d(sets[a].cases, sets[b].cases)):
            raise DprimeError(
                f"{a!r} has {len(sets[a].cases)} cases and {b!r} has {len(sets[b].cases)}, of which only {shared} are "
                "the same. Add the missing rows or, if they are different cases, give each a name of its own."
            )
    if not unpaired:
        return []
    advice = "" if has_ids else " If they are the same cases, add a column 'case' that says which is which."
    return [f"{unpaired[0][0]!r} and {unpaired[0][1]!r} share no case, so such sets are tested unpaired.{advice}"]


def _check_not_stacked(table: Table, labels: Whole) -> None:
    """Several models' scores, one under another, would pass for one model's if their column's name is unknown."""
    for column in table.unclaimed():
        if 1 < column.nunique() <= min(MOST_SETS, len(labels) // 10):
            runs = {tuple(part) for _, part in pd.Series(labels).groupby(column.to_numpy())}
            if len(runs) == 1 and len({*runs.pop()}) == 2:
                raise DprimeError(
                    f"each value of column {column.name!r} has the same labels, as if the same cases were scored "
                    f"several times. If so, give --column 'treatment={column.name}'. If not, give --column "
                    f"'patient={column.name}' or --column 'ignore={column.name}'."
                )
