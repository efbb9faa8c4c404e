"""What the text in a column means: numbers, labels or names. A column is named, and indexed by line numbers."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dprime.errors import DprimeError
from dprime.io.columns import folded

MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "<na>")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
ABSENT = (
    "0 -1 - false f no n absent negative neg benign normal healthy control controls none h0 signalabsent nosignal "
    "nolesion nondiseased good falsch faux"
)
PRESENT = (
    "1 + true t yes y present positive pos malignant abnormal diseased disease case cases cancer tumour tumor h1 "
    "signalpresent signal lesion poor wahr vrai"
)
LABELS = {**dict.fromkeys(ABSENT.split(), 0), **dict.fromkeys(PRESENT.split(), 1)}


def fault(column: pd.Series, where: NDArray[np.bool_], problem: str) -> DprimeError:
    """For the first cell `where` is true. Braces in `problem` stand for that cell."""
    place = int(np.argmax(where))
    what = problem.format(repr(column.iloc[place])) if column.iloc[place] else "the value is missing"
    return DprimeError(f"line {column.index[place]}, column {column.name!r}: {what}.")


def as_floats(column: pd.Series) -> NDArray[np.float64]:
    """With NaN for what is no number. A comma is taken for a decimal mark, and a per cent for a hundredth."""
    if "_" not in "".join(column.to_numpy()):  # Python reads 1_2 as 12
        try:
            return column.to_numpy().astype(np.float64)
        except ValueError:
            pass
    return np.array([_number(cell) for cell in column.to_numpy()], np.float64)


def _number(cell: str) -> float:
    plain = cell.replace(",", ".").replace("−", "-").replace("_", "?")
    try:
        return float(plain[:-1]) / 100 if plain.endswith("%") else float(plain)
    except ValueError:
        return np.nan


def is_missing(column: pd.Series) -> NDArray[np.bool_]:
    return np.array([len(cell) < 5 and cell.lower() in MISSING for cell in column.to_numpy()], bool)


def holds_numbers(column: pd.Series) -> bool:
    """Whether it is meant to. Most of its cells then are numbers, if only with their marks or signs astray."""
    sample = column.iloc[:: max(1, len(column) // 1000)]
    cells = sample[~is_missing(sample)]
    is_near = [bool(re.fullmatch(r"[-+−($€£]?\d[\d.,'\s]*[-)]?", cell)) and cell.count(".") < 2 for cell in cells]
    return 2 * int((~np.isnan(as_floats(cells)) | np.array(is_near, bool)).sum()) > len(cells)


def numbers(column: pd.Series, others: Iterable[pd.Series] = (), *, may_be_large: bool = False) -> NDArray[np.float64]:
    """With NaN for a missing value. 1,234 is refused as ambiguous if the column `may_be_large`, or its whole numbers
    suggest so, unless the table's `others` columns show that mark to be its decimal mark.
    """
    cells = column.to_numpy()
    marks = [mark for mark in ",." if mark in "".join(cells)]
    if len(marks) == 2:
        problem = "{} has a comma, and the column has points too. Use one decimal mark, and none for thousands"
        raise fault(column, np.array(["," in cell for cell in cells]), problem)
    if marks and all(THOUSANDS.fullmatch(cell) for cell in cells if marks[0] in cell):
        is_large = may_be_large or any(re.fullmatch(r"[-+]?\d{2,3}", cell) for cell in cells)
        if is_large and not any(_shows_decimals(each, marks[0]) for each in others):
            problem = "the mark in {} may be for decimals or for thousands. Save the column without thousands marks"
            raise fault(column, np.array([marks[0] in cell for cell in cells]), problem)
    values = as_floats(column)
    if np.isnan(values).any() and (is_text := np.isnan(values) & ~is_missing(column)).any():
        raise fault(column, is_text, "{} is not a number")
    return values


def _shows_decimals(column: pd.Series, mark: str) -> bool:
    decimal = re.compile(rf"[-+]?\d+\{mark}\d+")
    return any(decimal.fullmatch(cell) and not THOUSANDS.fullmatch(cell) for cell in column.to_numpy())


def labels(column: pd.Series, positive: str | None) -> NDArray[np.int64]:
    """0 for absent and 1 for present. If the user has named the `positive` label, the other one is absent."""
    codes, cells = pd.factorize(column.to_numpy())
    if (missing := is_missing(pd.Series(cells))).any():
        raise fault(column, missing[codes], "the label {} is not absent or present")
    words = [as_word(cell) for cell in cells]
    distinct = list(dict.fromkeys(words))
    listed = " and ".join(repr(cells[words.index(word)]) for word in distinct[:6])
    if positive is not None:
        if as_word(positive) not in distinct or len(distinct) > 2:
            raise DprimeError(f"column {column.name!r} must have the label {positive!r} and one other, not {listed}.")
        return np.array([word == as_word(positive) for word in words], np.int64)[codes]
    meanings = np.array([LABELS.get(word, -1) for word in words], np.int64)
    if len(distinct) == 2 and {*meanings} != {0, 1}:
        raise DprimeError(
            f"column {column.name!r} has the labels {listed}. Which of them means that the signal is present? Say so "
            "with --positive."
        )
    if {"0", "-1"} <= {*distinct}:  # -1 then marks a case without a label
        meanings[np.array(words) == "-1"] = -1
    if (meanings < 0).any():
        raise fault(column, meanings[codes] < 0, "the label {} is not 0 or 1 (or absent or present)")
    return meanings[codes]


def as_word(cell: str) -> str:
    """A label, without its capitals and marks, or the way in which its number was written."""
    number = _number(cell)
    return re.sub(r"(?<=\w)[\W_]+", "", folded(cell)) if np.isnan(number) else f"{number + 0:g}"


def identities(column: pd.Series) -> tuple[list[str], NDArray[np.int64]]:
    """The names in the order that they appear, and each row's number among them."""
    codes, cells = pd.factorize(column.to_numpy())
    if "" in cells:
        raise fault(column, column.to_numpy() == "", "")
    merged, _ = pd.factorize(np.array([folded(cell) for cell in cells], object))
    return cells[np.unique(merged, return_index=True)[1]].tolist(), merged[codes].astype(np.int64)
