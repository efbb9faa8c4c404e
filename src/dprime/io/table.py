"""A user's table: which column has which role, and which columns were left unread."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dprime.errors import DprimeError
from dprime.io import cells
from dprime.io.columns import NAMES, Columns, describes_cases, folded, role_of, stem
from dprime.io.sheets import MOST_COLUMNS, read_cells

FEWEST_CASES = 5
CERTAIN = ("case", "patient", "cluster", "subject", "participant")  # names that mean nothing else


class Table:
    """Its columns are pandas Series of text, indexed by line. A column that has been given a role counts as read."""

    def __init__(self, rows: pd.DataFrame, told: Columns) -> None:
        if len(rows) < 2:
            raise DprimeError("there are no rows under the header." if len(rows) else "it is empty.")
        header, self.header_line, self.told = rows.iloc[0].tolist(), int(rows.index[0]), told
        rows = rows[(rows.to_numpy() != np.array(header, object)).any(axis=1)]  # joined files repeat their header
        width = max(place for place, name in enumerate(header) if name) + 1
        if width > MOST_COLUMNS:
            raise DprimeError(f"it has {width} columns, and the limit is {MOST_COLUMNS}.")
        if (is_long := (rows.to_numpy()[:, width:] != "").any(axis=1)).any():
            row = rows[is_long].iloc[0]
            raise DprimeError(
                f"line {row.name} has {np.flatnonzero(row != '')[-1] + 1} cells, but the header on line "
                f"{self.header_line} names {width}."
            )
        for place, name in enumerate(header):
            if name and folded(name) in map(folded, header[:place]):
                raise DprimeError(f"two columns are named {name!r}.")
        self.columns = [rows.iloc[:, place].rename(name) for place, name in enumerate(header[:width])]
        self.lines = rows.index.to_numpy()
        # By each column's place: its role once it is read, and the role that the user gave it.
        self._read: dict[int, str] = {}
        self._given = {self._place(name): role for role, names in told.named.items() for name in names}

    def find(self, role: str, *, first: str = "") -> pd.Series | None:
        """The column that the user gave this role, or else the one with the surest name, which is `first`."""
        places = self._candidates(role, first)
        if role == "label" and len(places) > 1 and stem(self.columns[places[0]].name) not in (first, "label", "truth"):
            one, other = (self.columns[place].name for place in places[:2])
            raise DprimeError(f"is the label {one!r} or {other!r}? Say which, as in --column 'label={one}'.")
        return self._take(places[0], role) if places else None

    def require(self, role: str, *, first: str = "") -> pd.Series:
        if (column := self.find(role, first=first)) is None:
            names = ", ".join(repr(each.name[:40]) for each in self.columns[:12])
            raise DprimeError(
                f"it has no column {first or role!r} among {names}. Say which one it is, as in --column {role}=NAME."
            )
        return column

    def find_all(self, role: str) -> list[pd.Series]:
        return [self._take(place, role) for place in self._candidates(role)]

    def scores(self) -> list[pd.Series]:
        """Those that the user named, or else all the columns of numbers that have no other meaning."""
        places = [place for place, role in self._given.items() if role == "score"]
        if not places:
            places = [place for place in self._free() if self._may_be_scores(self.columns[place])]
            places = [place for place in places if not _counts_rows(self.columns[place])] or places
        return [self._take(place, "score") for place in places]

    def labels(self, column: pd.Series) -> NDArray[np.int64]:
        return cells.labels(column, self.told.positive)

    def numbers(self, column: pd.Series, *, may_be_large: bool = False) -> NDArray[np.float64]:
        """With NaN where a value is missing."""
        return cells.numbers(column, self.columns, may_be_large=may_be_large)

    def unclaimed(self) -> list[pd.Series]:
        """The columns that neither we nor the user have given a role."""
        return [self.columns[place] for place in self._free()]

    def notes(self) -> list[str]:
        """On all that was in the file and has not been read."""
        notes = []
        if self.header_line > 1:
            notes.append(f"what stands above the header, on line {self.header_line}, is not read.")
        for place, column in enumerate(self.columns):
            if place not in self._read and (column.name or column.any()):
                hint = "" if place in self._given else " If it should be, give it a role with --column."
                notes.append(f"column {place + 1} ({column.name!r}) is not read.{hint}")
        return notes

    def _place(self, name: str) -> int:
        names = [folded(column.name) for column in self.columns]
        if folded(name) not in names:
            raise DprimeError(f"it has no column {name!r} among {', '.join(repr(each.name) for each in self.columns)}.")
        return names.index(folded(name))

    def _free(self) -> list[int]:
        return [place for place in range(len(self.columns)) if place not in self._read and place not in self._given]

    def _take(self, place: int, role: str) -> pd.Series:
        self._read[place] = role
        return self.columns[place]

    def _candidates(self, role: str, first: str = "") -> list[int]:
        if given := [place for place, each in self._given.items() if each == role]:
            return given
        names = [first, *NAMES[role]] if first else NAMES[role]
        ranks = {
            place: names.index(name) for place in self._free() if (name := stem(self.columns[place].name)) in names
        }
        places = sorted(ranks, key=ranks.__getitem__)
        return [place for place in places if names[ranks[place]] == first or self._fits(self.columns[place], role)]

    def _fits(self, column: pd.Series, role: str) -> bool:
        """A column named `model`, `reader` or `volume` may hold that model's scores, and not its name."""
        if role not in ("case", "patient", "reader", "treatment") or stem(column.name) in CERTAIN:
            return True
        if role in ("case", "patient"):
            # A `region` or a `scan` with a few values is a kind, such as left and right.
            is_whole = not cells.holds_numbers(column) or bool((cells.as_floats(column) % 1 == 0).all())
            return is_whole and column.nunique() >= min(FEWEST_CASES, len(column) / 2)
        if not cells.holds_numbers(column):
            return True
        has_scores = "score" in self._given.values() or any(role_of(each.name) == "score" for each in self.columns)
        sizes = column.value_counts()
        is_balanced = sizes.nunique() == 1 and sizes.iloc[0] >= 4 and len(self._free()) > 1
        return is_balanced or (has_scores and 2 * len(sizes) <= len(column))

    def _may_be_scores(self, column: pd.Series) -> bool:
        role = role_of(column.name)
        if describes_cases(column.name) or not cells.holds_numbers(column):
            return False
        if role == "label":  # a second column of labels, unless its values say otherwise
            return column.nunique() > 2
        return role not in ("case", "patient", "file") or not self._fits(column, "case")


@contextmanager
def opened_table(path: Path, keys: Sequence[str], told: Columns | None = None) -> Iterator[Table]:
    """The table whose header has a column with one of the roles `keys`. An error while it is open names the file."""
    told = told or Columns()
    given = {folded(name): role for role, names in told.named.items() for name in names}

    def fitness(row: Sequence[str]) -> int:
        roles = {given.get(folded(name)) or role_of(name) for name in row[: 2 * MOST_COLUMNS]}
        return len(roles - {None}) if roles & {*keys} and sum(map(bool, row)) > 1 else 0

    try:
        yield Table(read_cells(path, fitness), told)
    except DprimeError as error:
        raise DprimeError(f"{path}: {error}") from None


def _counts_rows(column: pd.Series) -> bool:
    """Whether it is an index, whatever its name."""
    return len(column) > 4 and bool((np.diff(cells.as_floats(column.iloc[:1000])) == 1).all())
