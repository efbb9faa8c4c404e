"""A table of readers' ratings, a row a reading."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dprime.errors import DprimeError
from dprime.readers.scores import labels_of
from dprime.readers.table import Table, opened_table
from dprime.statistics.jackknife import Merit, Whole, jackknife_auc

COLUMNS = ("reader", "treatment", "case", "truth", "rating")
MISSING = ("", "na", "n/a", "#n/a", "nan")
MOST_TREATMENTS = 50
MOST_CELLS = 20_000_000  # treatments x readers x cases


@dataclass
class Rated:
    treatments: list[str]
    readers: list[str]
    aucs: Merit  # with those two axes
    n_absent: int
    n_present: int
    notes: list[str]


def read_ratings(path: Path) -> Rated:
    with opened_table(path, "rating") as table:
        cells = {name.lower(): column for name, column in table.columns}
        if lacking := [name for name in COLUMNS if name not in cells]:
            raise DprimeError(f"there is no column {lacking[0]!r}. It needs {', '.join(COLUMNS)}.")
        (readers, reader), (treatments, treatment), (cases, case), (clusters, cluster) = (
            _numbered(table, name, cells[name]) for name in (*COLUMNS[:3], "cluster" if "cluster" in cells else "case")
        )
        if len(treatments) > MOST_TREATMENTS or len(treatments) * len(readers) * len(cases) > MOST_CELLS:
            raise DprimeError(
                f"it has {len(treatments)} treatments, {len(readers)} readers and {len(cases)} cases. The limits are "
                f"{MOST_TREATMENTS} treatments, and {MOST_CELLS:,} for the three multiplied."
            )
        truth, cell = labels_of(cells["truth"], table.lines), treatment * len(readers) + reader
        for name, values in (("truth", truth), ("cluster", cluster)):
            if lines := _clash(table, case, values):
                raise DprimeError(f"{lines} give one case two values of {name!r}. Each case needs a name of its own.")
        if lines := _clash(table, cell * len(cases) + case, np.arange(len(case))):
            raise DprimeError(f"{lines} have the same reader, treatment and case.")

        read = np.array([each.lower() not in MISSING for each in cells["rating"]])
        ratings = table.numbers("rating", [each if ok else "0" for each, ok in zip(cells["rating"], read, strict=True)])
        order = np.flatnonzero(read)[np.argsort(cell[read], kind="stable")]
        kept, cluster[read] = np.unique(cluster[read], return_inverse=True)
        aucs = []
        for number, rows in enumerate(
            np.split(order, np.searchsorted(cell[order], range(1, len(treatments) * len(readers))))
        ):
            try:
                aucs.append(jackknife_auc(truth[rows], ratings[rows], cluster[rows], max(len(kept), 1)))
            except DprimeError as error:
                raise DprimeError(
                    f"reader {readers[number % len(readers)]!r} rated {(truth[rows] == 0).sum()} absent and "
                    f"{truth[rows].sum()} present cases in treatment {treatments[number // len(readers)]!r}, and "
                    f"{error}. Every reader must read every treatment: add those readings, or leave the reader out."
                ) from None

    absent, present = (len(np.unique(case[read & (truth == label)])) for label in (0, 1))
    full = len(aucs) * (absent + present)
    notes = [f"what stands above the header, on line {table.header_line}, is not read."] * (table.header_line > 1)
    if read.sum() < full:
        notes.append(
            f"{full - read.sum()} of {full} readings are missing. Each AUC is from the cases that were read, which "
            "is right if they are missing by design or by chance, and not because they were hard."
        )
    if "cluster" in cells:
        notes.append(f"the cases are in {len(clusters)} clusters, which are left out whole.")
    by_treatment = [Merit.stack(aucs[start : start + len(readers)]) for start in range(0, len(aucs), len(readers))]
    return Rated(treatments, readers, Merit.stack(by_treatment), absent, present, notes)


def _numbered(table: Table, name: str, cells: Sequence[str]) -> tuple[list[str], Whole]:
    """The names in the order that they appear, and each row's number among them."""
    if "" in cells:
        raise DprimeError(f"line {table.lines[cells.index('')]}, column {name!r}: the value is missing.")
    # Spellings that differ only in capitals, spaces or how an accent is stored are one name.
    keys = {each: " ".join(unicodedata.normalize("NFKC", each).casefold().split()) for each in dict.fromkeys(cells)}
    first = {key: each for each, key in reversed(keys.items())}
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys.values()))}
    return [first[key] for key in numbers], np.array([numbers[keys[each]] for each in cells])


def _clash(table: Table, keys: Whole, values: Whole) -> str:
    """The first two lines, if any, with one key and different values."""
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    rows = np.flatnonzero(values != values[first[inverse]])
    return f"lines {table.lines[first[inverse[rows[0]]]]} and {table.lines[rows[0]]}" if len(rows) else ""
