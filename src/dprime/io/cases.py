"""A table with a row for each of a user's images: which case it is of, and where its signal is."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dprime.errors import DprimeError
from dprime.io.cells import fault, identities
from dprime.io.columns import Columns, folded
from dprime.io.score_tables import cluster_column
from dprime.io.table import opened_table


@dataclass
class CaseTable:
    """Each list has the absent images' values, and then the present ones'."""

    counts: tuple[int, int]
    ids: list[NDArray[np.str_]] | None  # images that share one are not independent
    places: list[NDArray[np.float64]] | None  # rows of a row and a column; an absent image's may be NaN
    notes: list[str]


def read_cases(
    path: Path, told: Columns | None = None, *, with_places: bool = True, lesion_free: bool = False
) -> CaseTable:
    """`lesion_free` images need no label, and each stands in both classes."""
    with opened_table(path, ["patient", "case", "row"] if lesion_free else ["label"], told) as table:
        row, column = (table.find(role) if with_places else None for role in ("row", "column"))
        patient, case = table.find("patient"), table.find("case")
        if lesion_free:
            given = [each for each in (patient, case, row) if each is not None]
            classes = [np.ones(len(given[0]) if given else 0, bool)] * 2
        else:
            labels = table.labels(table.require("label"))
            classes = [labels == 0, labels == 1]
        ids = places = None
        if (units := cluster_column(patient, case)) is not None:
            identities(units)  # refuses a missing one
            ids = [np.array([folded(cell) for cell in units[among]]) for among in classes]
        if row is not None and column is not None:
            both = np.column_stack([table.numbers(each, may_be_large=True) for each in (row, column)])
            for each, values in zip((row, column), both.T, strict=True):
                if (is_lost := ~np.isfinite(values) & classes[1]).any():
                    raise fault(each, is_lost, "{} is not a place")
            places = [both[among] for among in classes]
        elif column is not None:
            raise DprimeError(f"it has the column {column.name!r} of a place, but none for the place's row.")
        if ids is None and places is None:
            raise DprimeError(
                "beside the label it needs a column 'case' or 'patient', or the columns 'row' and 'column'. Say which "
                "is which, as in --column patient=NAME."
            )
        counts = int(classes[0].sum()), int(classes[1].sum())
        return CaseTable(counts, ids, places, [f"In {path}, {note}" for note in table.notes()])
