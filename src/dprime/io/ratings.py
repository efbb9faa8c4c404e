"""A table of readers' ratings: a row a reading, a column a reader or a treatment, or one of iMRMC's formats."""

from pathlib import Path

import numpy as np
import pandas as pd

from dprime.errors import DprimeError
from dprime.io import cells
from dprime.io.cells import LABELS, identities
from dprime.io.columns import Columns, folded
from dprime.io.rated import Rated, clash, rated_rows
from dprime.io.table import Table, opened_table

IMRMC_TRUTH = ("truth", "-1")  # the reader of the rows that hold each case's label
OUTCOMES = {"correct": "1", "right": "1", "hit": "1", "incorrect": "0", "wrong": "0", "miss": "0"}


def read_ratings(
    path: Path, told: Columns | None = None, *, threshold: float | None = None, standalone: str | None = None
) -> Rated:
    """A rating of `threshold` or more counts as a yes. `standalone` names a reader that is a model."""
    with opened_table(path, ["label", "score", "correct", "answer"], told) as table:
        rows, forced = _readings(table)
        notes = []
        if "status" in rows:  # as `dprime read --export` writes it
            others = rows[rows["status"].map(folded) != "finished"]
            notes = [left_out(*each) for each in dict.fromkeys(zip(others["reader"], others["status"], strict=True))]
            if not len(rows := rows.drop(others.index)):
                raise DprimeError("none of its readers has finished.")
        if threshold is not None:
            rows["answer"] = (rows["rating"] >= threshold).astype(float)
        elif "answer" not in rows and rows["rating"].dropna().isin([0, 1]).all():
            rows["answer"] = rows["rating"]
        rated = rated_rows(_with_model_apart(rows, standalone) if standalone else rows, forced=forced)
        rated.notes = [*notes, *rated.notes, *table.notes()]
        return rated


def _readings(table: Table) -> tuple[pd.DataFrame, bool]:
    """A row for each reading, indexed by its line, as `rated_rows` takes them; and whether it is forced choice."""
    truth, reader = table.find("label", first="truth"), table.find("reader", first="reader")
    treatment = table.find("treatment", first="treatment")
    case, patient = table.find("case"), table.find("patient")
    if case is None:
        case, patient = table.require("case") if patient is None else patient, None
    rows = pd.DataFrame({"case": case, "reader": "reader", "treatment": "all"}, dtype=object)
    for name, column in {"reader": reader, "treatment": treatment, "cluster": patient}.items():
        if column is not None:
            identities(column)  # names a missing value by the column's own name
            rows[name] = column

    if (status := table.find("reader_status")) is not None:
        rows["status"] = status
    for role in ("correct", "answer", "found"):
        if (column := table.find(role)) is not None and column.any():
            rows[role] = _yes_or_no(column)
    if (
        "correct" in rows
        and not rows["reader"].map(folded).isin(IMRMC_TRUTH).any()
        and (truth is None or truth.nunique() == 1)
    ):
        return as_forced(rows), True

    several = len(table.told.named.get("score", ())) > 1
    rating = None if several else table.find("score", first="rating")
    if truth is None and rating is not None and rows["reader"].map(folded).isin(IMRMC_TRUTH).any():
        return _with_truth_from_rows(table, rows, rating), False
    rows["truth"] = table.labels(table.require("label", first="truth") if truth is None else truth)
    if "correct" in rows and "answer" not in rows:
        rows["answer"] = (rows["correct"] == rows["truth"]).astype(float).where(rows["correct"].notna())
    if rating is not None:
        return rows.assign(rating=_ratings(table, rating)), False
    if "answer" in rows and not several:
        return rows.assign(rating=rows["answer"]), False
    if (reader is not None and treatment is not None) or not (columns := table.scores()):
        table.require("score", first="rating")
    each_is = "reader" if reader is None else "treatment"
    rows = rows.drop(columns=["answer", "found"], errors="ignore")  # which cannot be of every column
    return pd.concat([rows.assign(**{each_is: column.name}, rating=table.numbers(column)) for column in columns]), False


def _ratings(table: Table, column: pd.Series) -> np.ndarray:
    """Numbers, or else yes and no."""
    words = column[~cells.is_missing(column)].drop_duplicates().map(cells.as_word)
    return _yes_or_no(column) if not cells.holds_numbers(column) and words.isin(LABELS).all() else table.numbers(column)


def _with_truth_from_rows(table: Table, rows: pd.DataFrame, rating: pd.Series) -> pd.DataFrame:
    is_truth, case = rows["reader"].map(folded).isin(IMRMC_TRUTH).to_numpy(), identities(rows["case"])[1]
    labels = table.labels(rating[is_truth])
    if lines := clash(rows.index[is_truth], case[is_truth], labels):
        raise DprimeError(f"{lines} give one case two values of 'truth'. Each case needs a name of its own.")
    truths = np.full(case.max() + 1, -1)
    truths[case[is_truth]] = labels
    if (is_unknown := truths[case] < 0).any():
        row = rows[is_unknown].iloc[0]
        raise DprimeError(f"line {row.name}: no row gives the truth of case {row['case']!r}.")
    if is_truth.all():
        raise DprimeError("it has the cases' truths, and no ratings.")
    return rows[~is_truth].assign(truth=truths[case[~is_truth]], rating=table.numbers(rating[~is_truth]))


def _with_model_apart(rows: pd.DataFrame, model: str) -> pd.DataFrame:
    """A model that is listed among the readers gets treatments of its own, which makes it standalone."""
    names = rows["reader"].map(folded)
    if not (is_model := names == folded(model)).any() or names[~is_model].nunique() < 2:
        raise DprimeError(
            f"--standalone needs the reader {model!r} and two others, among {[*rows['reader'].unique()]}."
        )
    is_one = rows["treatment"].nunique() == 1
    of_model = model if is_one else f"{model}, " + rows["treatment"]
    return rows.assign(treatment=np.where(is_model, of_model, "readers" if is_one else rows["treatment"]))


def as_forced(rows: pd.DataFrame) -> pd.DataFrame:
    """Trials of forced choice, from their column `correct`."""
    return rows.assign(truth=1, rating=rows["correct"])


def left_out(reader: str, status: str) -> str:
    return f"reader {reader!r} {'has not finished' if status == 'unfinished' else f'is {status}'}, and is left out."


def _yes_or_no(column: pd.Series) -> np.ndarray:
    """1 or 0, and NaN where it is missing."""
    words = column.map(lambda cell: OUTCOMES.get(folded(cell), cell))
    values, is_given = np.full(len(column), np.nan), ~cells.is_missing(column)
    values[is_given] = [LABELS.get(cells.as_word(word), -1) for word in words[is_given]]
    if (values == -1).any():
        raise cells.fault(column, values == -1, "{} is not 1 or 0, yes or no, or true or false")
    return values
