"""A table of labels and scores."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dprime.errors import DprimeError
from dprime.readers.table import opened_table

LABELS = {
    **dict.fromkeys(("0", "false", "absent", "no", "negative"), 0),
    **dict.fromkeys(("1", "true", "present", "yes", "positive"), 1),
}
CASES = ("case", "case_id", "case id")
ROW_NAMES = ("", "id", "index")  # "" is the row index that R and pandas write


@dataclass
class ScoreTable:
    labels: NDArray[np.int64]
    scores: dict[str, NDArray[np.float64]]
    cases: list[str] | None  # rows that share one, such as regions of one patient, are not independent
    notes: list[str]  # on whatever was in the file and is not among the scores


def read_scores(path: Path) -> ScoreTable:
    with opened_table(path, "label") as table:
        notes = [f"what stands above the header, on line {table.header_line}, is not read."] * (table.header_line > 1)
        scores, cases = {}, None
        for index, (name, cells) in enumerate(table.columns, 1):
            if name.lower() == "label":
                labels = labels_of(cells, table.lines)
            elif name.lower() in CASES:
                cases = _cases(name, cells, table.lines)
                notes.append(
                    f"column {index} ({name!r}) names {len(set(cases))} cases. Rows of one case count as one cluster."
                )
            elif name.lower() not in ROW_NAMES and any(map(re.compile(r"[-+−]?[.,]?\d").match, cells)):
                scores[name] = table.numbers(name, cells)
            elif name or any(cells):
                notes.append(f"column {index} ({name!r}) holds names or text, and is not read as scores.")
        if not scores:
            raise DprimeError("there is no column of scores beside 'label'.")
    return ScoreTable(labels, scores, cases, notes)


def read_cases(path: Path) -> list[list[str]]:
    """The case ids of the absent images and of the present ones, from a table with a row an image."""
    with opened_table(path, "label") as table:
        columns = {name.lower(): cells for name, cells in table.columns}
        name = next((name for name in (*CASES, "patient") if name in columns), None)
        if name is None:
            raise DprimeError("there is no column 'case' beside 'label'.")
        rows = list(
            zip(labels_of(columns["label"], table.lines), _cases(name, columns[name], table.lines), strict=True)
        )
    return [[case for label, case in rows if label == wanted] for wanted in (0, 1)]


def _cases(name: str, cells: list[str], lines: list[int]) -> list[str]:
    if "" in cells:
        raise DprimeError(f"line {lines[cells.index('')]}, column {name!r}: the value is missing.")
    return [cell.casefold() for cell in cells]


def labels_of(cells: list[str], lines: list[int]) -> NDArray[np.int64]:
    meanings = {}
    for cell in dict.fromkeys(cells):
        if (meaning := LABELS.get(re.sub(r"(?<=\d)([.,]0+)?(e[+-]?0+)?$", "", cell.lower()))) is None:
            raise DprimeError(
                f"line {lines[cells.index(cell)]}: the label {cell!r} is not 0 or 1 (or absent or present)."
            )
        meanings[cell] = meaning
    return np.array([meanings[cell] for cell in cells])
