"""A table in a text file or a workbook, as people save one."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dprime.errors import DprimeError

LARGEST_FILE = 2**30
MOST_COLUMNS = 200
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
Row = tuple[int, list[str]]  # its line, and its cells


@dataclass
class Table:
    columns: list[tuple[str, list[str]]]  # each one's name and cells
    lines: list[int]  # of each row
    header_line: int
    delimiter: str

    def numbers(self, name: str, cells: list[str], *, may_be_large: bool = False) -> NDArray[np.float64]:
        """1,234 is refused as ambiguous if the column `may_be_large`, or its whole numbers suggest so."""

        def refuse(index: int, fault: str) -> DprimeError:
            return DprimeError(f"line {self.lines[index]}, column {name!r}: {fault}.")

        text = "".join(cells)
        if "," in text and "." in text:
            index = next(index for index, cell in enumerate(cells) if "," in cell)
            raise refuse(
                index,
                f"{cells[index]!r} has a comma, and the column has points too. Use one decimal mark, and none for "
                "thousands",
            )
        if "," in text or self.delimiter != ",":
            marked = [index for index, cell in enumerate(cells) if "," in cell or "." in cell]
            large = may_be_large or any(re.fullmatch(r"[-+]?\d{2,3}", cell) for cell in cells)
            if large and marked and all(THOUSANDS.fullmatch(cells[index]) for index in marked):
                raise refuse(
                    marked[0],
                    f"the mark in {cells[marked[0]]!r} may be for decimals or for thousands. Save the column without "
                    "thousands marks",
                )
        plain = [cell.replace(",", ".").replace("−", "-") for cell in cells] if "," in text or "−" in text else cells
        if (values := _floats(plain)) is None:
            index = next(index for index, cell in enumerate(plain) if _floats([cell]) is None)
            raise refuse(index, f"{cells[index]!r} is not a number" if cells[index] else "the value is missing")
        return values


def _floats(cells: list[str]) -> NDArray[np.float64] | None:
    """None unless all are numbers."""
    try:
        values = np.fromiter(map(float, cells), np.float64, len(cells))
    except ValueError:
        return None
    return None if np.isnan(values).any() or "_" in "".join(cells) else values  # Python reads 1_2 as 12


@contextmanager
def opened_table(path: Path, key: str) -> Iterator[Table]:
    """The table whose header has a column `key`. An error raised while it is open names the file."""
    try:
        yield _read(path, key)
    except (DprimeError, csv.Error) as error:
        raise DprimeError(f"{path}: {error}") from None
    except UnicodeDecodeError:
        raise DprimeError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None


def _read(path: Path, key: str) -> Table:
    if path.stat().st_size > LARGEST_FILE:
        raise DprimeError("it is over the limit of 1 GiB.")
    if path.suffix.lower() in (".xls", ".ods"):
        raise DprimeError("save it as .xlsx or CSV.")
    is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
    delimiter, (header_line, header), rows = (
        _sheet(path, key) if is_workbook else _split(path.read_text(encoding="utf-8-sig"), key)
    )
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
    columns = [(name, [row[index].strip() for _, row in rows]) for index, name in enumerate(header[:named])]
    for index, name in enumerate(header[:named]):
        if name and name.lower() in (other.lower() for other in header[:index]):
            raise DprimeError(f"two columns are named {name!r}.")
    return Table(columns, [line for line, _ in rows], header_line, delimiter)


def _sheet(path: Path, key: str) -> tuple[str, Row, list[Row]]:
    """The one sheet that has a cell `key` beside others. A formula gives the value that was saved with it."""
    import openpyxl

    found = {}
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # of styles that it passes over
        try:
            if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > LARGEST_FILE:
                raise ValueError("unpacked, it is over the limit of 1 GiB")
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some programs state too few rows
                rows = [
                    (line, ["" if value is None else str(value).strip() for value in values])
                    for line, values in enumerate(sheet.values, 1)
                ]
                rows = [row for row in rows if any(row[1])]
                heads = (
                    i for i, (_, cells) in enumerate(rows) if key in map(str.lower, cells) and sum(map(bool, cells)) > 1
                )
                if (start := next(heads, None)) is not None:
                    found[sheet.title] = rows[start:]
        except Exception as error:  # a damaged workbook fails in the zip, the XML or the library
            raise DprimeError(f"it cannot be read as a workbook, and may be truncated: {error}.") from None
    if len(found) != 1:
        raise DprimeError(
            f"the sheets {list(found)} each have a column {key!r}. Save the one that is meant by itself."
            if found
            else f"no sheet has a column {key!r} beside others."
        )
    header, *rows = next(iter(found.values()))
    return ",", header, [(line, cells + [""] * (len(header[1]) - len(cells))) for line, cells in rows]


def _split(text: str, key: str) -> tuple[str, Row, list[Row]]:
    """The header is the first line in which a delimiter sets off a cell `key`."""
    cell = rf'[ "]*{key}[ "]*'
    found = re.search(rf"^{cell}([,;\t|])|([,;\t|]){cell}(?:\2|$)", text, re.IGNORECASE | re.MULTILINE)
    if not found:
        raise DprimeError(f"no header has a column {key!r} beside others, set off by commas, semicolons or tabs.")
    delimiter, start = found[1] or found[2], text.rfind("\n", 0, found.start()) + 1
    reader = csv.reader(io.StringIO(text[start:]), delimiter=delimiter, skipinitialspace=True, strict=True)
    above = text.count("\n", 0, start)
    (line, header), *rows = ((above + reader.line_num, cells) for cells in reader if "".join(cells).strip())
    if key not in (name.strip().lower() for name in header):
        raise DprimeError(f"the header on line {line} has no column {key!r}.")
    return delimiter, (line, [name.strip() for name in header]), rows
