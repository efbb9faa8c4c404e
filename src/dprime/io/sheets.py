"""The cells of a text file or a workbook, as text. What stands above the header is passed over."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

import pandas as pd
from bs4.dammit import UnicodeDammit

from dprime.errors import DprimeError

LARGEST_FILE = 2**30
MOST_COLUMNS = 200
MOST_LINES_ABOVE = 200  # the header
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
IMRMC_HEADER = "reader,case,treatment,rating"

Fitness = Callable[[Sequence[str]], int]  # how much a row looks like the header; 0 if it cannot be


def read_cells(path: Path, fitness: Fitness) -> pd.DataFrame:
    """The header and the rows under it, indexed by their line numbers. If no row can be the header, all the rows."""
    if path.stat().st_size > LARGEST_FILE:
        raise DprimeError("it is over the limit of 1 GiB.")
    cells = _sheet(path, fitness) if path.suffix.lower() in WORKBOOKS else _delimited(_text(path), fitness)
    cells = pd.DataFrame(
        {key: list(map(str.strip, column.to_numpy())) for key, column in cells.items()}, cells.index, dtype=object
    )
    return cells[(cells.to_numpy() != "").any(axis=1)]


def _text(path: Path) -> str:
    """As spreadsheets save it: by its byte-order mark, or else as UTF-8, or else as Windows-1252."""
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise DprimeError("it is not a table in text. Save it as 'CSV UTF-8', or as a workbook.")
    return text


def _delimited(text: str, fitness: Fitness) -> pd.DataFrame:
    text = re.sub(r"(?mi)^BEGIN DATA:?[ \t,]*(?=\r|$)", IMRMC_HEADER, text, count=1)  # iMRMC's rows have no header
    lines = io.StringIO(text, newline=None).readlines()
    top = [line.lstrip("# ")[:100_000] for line in lines[:MOST_LINES_ABOVE]]  # NumPy starts its header with #
    for delimiters in (",;\t|", " "):
        tried = [
            (fitness(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])), number, delimiter)
            for number, line in enumerate(top)
            for delimiter in delimiters
        ]
        best, start, delimiter = max(tried, key=lambda each: each[0], default=(0, 0, ","))
        if best:
            lines[start] = lines[start].lstrip("# ")
            break
    else:
        start, delimiter = 0, max(",;\t|", key="".join(top).count)
    # Room for the longest row, since pandas would drop or refuse the cells past the last name.
    width = 1 + max((line.count(delimiter) for line in islice(lines, start, None)), default=0)
    try:
        cells = pd.read_csv(
            io.StringIO("".join(lines[start:])),
            sep=r"\s+" if delimiter == " " else delimiter,
            names=range(min(width, 2 * MOST_COLUMNS)),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        raise DprimeError(f"it cannot be read as a table: {str(error).rpartition('error: ')[2].strip()}.") from None
    if not isinstance(cells.index, pd.RangeIndex):  # pandas makes an index of a first row's surplus cells
        raise DprimeError(f"it has {width} columns, and the limit is {MOST_COLUMNS}.")
    return cells.set_axis(cells.index + start + 1)


def _sheet(path: Path, fitness: Fitness) -> pd.DataFrame:
    """The one sheet that has a header. A formula gives the value that was saved with it."""
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > LARGEST_FILE:
                    raise ValueError("unpacked, it is over the limit of 1 GiB")
        sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=str, na_filter=False, engine="calamine")
    except Exception as error:  # a damaged workbook fails in the zip, the XML or the library
        raise DprimeError(f"it cannot be read as a workbook, and may be truncated: {error}.") from None
    sheets = {name: cells.fillna("").set_axis(cells.index + 1) for name, cells in sheets.items() if not cells.empty}
    found = {}
    for name, cells in sheets.items():
        fits = [fitness(row) for row in cells.head(MOST_LINES_ABOVE).to_numpy().tolist()]
        if max(fits):
            found[name] = cells.iloc[fits.index(max(fits)) :]
    if len(found) > 1:
        raise DprimeError(f"the sheets {list(found)} each have a table. Save the one that is meant by itself.")
    return next(iter((found or sheets).values()), pd.DataFrame())
