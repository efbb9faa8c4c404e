"""A table of labels and scores, as people save one."""

import csv
import io
import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dprime.errors import DprimeError

LARGEST_FILE = 2**30
MOST_COLUMNS = 200
LABELS = {
    **dict.fromkeys(("0", "false", "absent", "no", "negative"), 0),
    **dict.fromkeys(("1", "true", "present", "yes", "positive"), 1),
}
IDENTIFIERS = ("", "id", "case", "case_id", "case id", "index")  # "" is the row index that R and pandas write
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
Row = tuple[int, list[str]]  # its line, and its cells


@dataclass
class ScoreTable:
    labels: NDArray[np.int64]
    scores: dict[str, NDArray[np.float64]]
    notes: list[str]  # on whatever was in the file and is not in the table


def read_scores(path: Path) -> ScoreTable:
    try:
        return _read(path)
    except (DprimeError, csv.Error) as error:
        raise DprimeError(f"{path}: {error}") from None
    except UnicodeDecodeError:
        raise DprimeError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None


def _read(path: Path) -> ScoreTable:
    if path.stat().st_size > LARGEST_FILE:
        raise DprimeError("it is over the limit of 1 GiB.")
    delimiter, (header_line, header), rows = _split(path.read_text(encoding="utf-8-sig"))
    if not rows:
        raise DprimeError("there are no rows under the header.")
    if len(header) > MOST_COLUMNS:
        raise DprimeError(f"it has {len(header)} columns, and the limit is {MOST_COLUMNS}.")
    named = max(index for index, name in enumerate(header) if name) + 1
    for line, cells in rows:
        if len(cells) < named or "".join(cells[named:]).strip():
            raise DprimeError(
                f"line {line} has {len(cells)} cells, but the header on line {header_line} names {named}."
            )

    lines = [line for line, _ in rows]
    columns: dict[str, list[str]] = {}
    notes = [f"what stands above the header, on line {header_line}, is not read."] * (header_line > 1)
    for index, name in enumerate(header[:named]):
        cells = [row[index].strip() for _, row in rows]
        name = "label" if name.lower() == "label" else name
        if name in columns:
            raise DprimeError(f"two columns are named {name!r}.")
        if name.lower() not in IDENTIFIERS:
            columns[name] = cells
        elif any(cells):
            repeated = " Some repeat, but the intervals take the rows to be independent." * (
                len(set(cells)) < len(cells)
            )
            notes.append(f"column {index + 1} ({name!r}) is taken as the cases' names, not as scores.{repeated}")
    labels = _labels(columns.pop("label"), lines)
    if not columns:
        raise DprimeError("there is no column of scores beside 'label'.")
    return ScoreTable(labels, {name: _numbers(name, cells, lines, delimiter) for name, cells in columns.items()}, notes)


def _split(text: str) -> tuple[str, Row, list[Row]]:
    """The header is the first line in which a delimiter sets off a cell `label`."""
    cell = r'[ "]*label[ "]*'
    found = re.search(rf"^{cell}([,;\t|])|([,;\t|]){cell}(?:\2|$)", text, re.IGNORECASE | re.MULTILINE)
    if not found:
        raise DprimeError(
            "no header has a column 'label' beside columns of scores, set off by commas, semicolons or tabs."
        )
    delimiter, start = found[1] or found[2], text.rfind("\n", 0, found.start()) + 1
    reader = csv.reader(io.StringIO(text[start:]), delimiter=delimiter, skipinitialspace=True, strict=True)
    above = text.count("\n", 0, start)
    (line, header), *rows = ((above + reader.line_num, cells) for cells in reader if "".join(cells).strip())
    if "label" not in (name.strip().lower() for name in header):
        raise DprimeError(f"the header on line {line} has no column 'label'.")
    return delimiter, (line, [name.strip() for name in header]), rows


def _labels(cells: list[str], lines: list[int]) -> NDArray[np.int64]:
    meanings = {}
    for cell in dict.fromkeys(cells):
        if (meaning := LABELS.get(re.sub(r"[.,]0+$", "", cell.lower()))) is None:
            raise DprimeError(
                f"line {lines[cells.index(cell)]}: the label {cell!r} is not 0 or 1 (or absent or present)."
            )
        meanings[cell] = meaning
    return np.array([meanings[cell] for cell in cells])


def _numbers(name: str, cells: list[str], lines: list[int], delimiter: str) -> NDArray[np.float64]:
    def refuse(index: int, fault: str) -> DprimeError:
        return DprimeError(f"line {lines[index]}, column {name!r}: {fault}.")

    text = "".join(cells)
    if "," in text and "." in text:
        index = next(index for index, cell in enumerate(cells) if "," in cell)
        raise refuse(
            index,
            f"{cells[index]!r} has a comma, and the column has points too. Use one decimal mark, and none for "
            "thousands",
        )
    if "," in text or delimiter != ",":
        marked = [index for index, cell in enumerate(cells) if "," in cell or "." in cell]
        if (
            marked
            and all(THOUSANDS.fullmatch(cells[index]) for index in marked)
            and any(re.fullmatch(r"[-+]?\d{3}", cell) for cell in cells)
        ):
            raise refuse(
                marked[0],
                f"the mark in {cells[marked[0]]!r} may be for decimals or for thousands. Save the column without "
                "thousands marks",
            )
    values = np.empty(len(cells))
    for index, cell in enumerate(cells):
        try:
            values[index] = value = float(cell.replace(",", ".").replace("−", "-"))
        except ValueError:
            value = math.nan
        if math.isnan(value) or "_" in cell:  # Python reads 1_2 as 12
            raise refuse(index, f"{cell!r} is not a number" if cell else "the score is missing")
    return values
