"""A table of readers' ratings: a row a reading, a column a reader or a treatment, or one of iMRMC's formats."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from dprime.errors import DprimeError
from dprime.io.cells import identities
from dprime.io.columns import Columns, folded
from dprime.io.table import Table, opened_table
from dprime.statistics.jackknife import Merit, Whole, jackknife_auc

MOST_TREATMENTS = 50
MOST_CELLS = 20_000_000  # treatments x readers x cases
IMRMC_TRUTH = ("truth", "-1")  # the reader of the rows that hold each case's label


@dataclass
class Rated:
    treatments: list[str]
    readers: list[str]
    aucs: Merit  # with those two axes
    n_absent: int
    n_present: int
    notes: list[str]
    # Each treatment that one model read alone, with that model's name. Its AUC stands in every reader's place.
    standalone: dict[str, str] = field(default_factory=dict)


def read_ratings(path: Path, told: Columns | None = None) -> Rated:
    with opened_table(path, ["label", "score"], told) as table:
        rated = _rated(_readings(table))
        rated.notes += table.notes()
        return rated


def _readings(table: Table) -> pd.DataFrame:
    """A row for each reading, indexed by its line: reader, treatment, case, truth, rating and perhaps cluster."""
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

    several = len(table.told.named.get("score", ())) > 1
    rating = None if several else table.find("score", first="rating")
    if truth is None and rating is not None and rows["reader"].map(folded).isin(IMRMC_TRUTH).any():
        return _with_truth_from_rows(table, rows, rating)
    rows["truth"] = table.labels(table.require("label", first="truth") if truth is None else truth)
    if rating is not None:
        return rows.assign(rating=table.numbers(rating))
    if (reader is not None and treatment is not None) or not (columns := table.scores()):
        table.require("score", first="rating")
    each_is = "reader" if reader is None else "treatment"
    return pd.concat([rows.assign(**{each_is: column.name}, rating=table.numbers(column)) for column in columns])


def _with_truth_from_rows(table: Table, rows: pd.DataFrame, rating: pd.Series) -> pd.DataFrame:
    is_truth, case = rows["reader"].map(folded).isin(IMRMC_TRUTH).to_numpy(), identities(rows["case"])[1]
    labels = table.labels(rating[is_truth])
    if lines := _clash(rows.index[is_truth], case[is_truth], labels):
        raise DprimeError(f"{lines} give one case two values of 'truth'. Each case needs a name of its own.")
    truths = np.full(case.max() + 1, -1)
    truths[case[is_truth]] = labels
    if (is_unknown := truths[case] < 0).any():
        row = rows[is_unknown].iloc[0]
        raise DprimeError(f"line {row.name}: no row gives the truth of case {row['case']!r}.")
    if is_truth.all():
        raise DprimeError("it has the cases' truths, and no ratings.")
    return rows[~is_truth].assign(truth=truths[case[~is_truth]], rating=table.numbers(rating[~is_truth]))


def _rated(rows: pd.DataFrame) -> Rated:
    (readers, reader), (treatments, treatment), (cases, case), (clusters, cluster) = (
        identities(rows[name]) for name in ("reader", "treatment", "case", "cluster" if "cluster" in rows else "case")
    )
    if len(treatments) > MOST_TREATMENTS or len(treatments) * len(readers) * len(cases) > MOST_CELLS:
        raise DprimeError(
            f"it has {len(treatments)} treatments, {len(readers)} readers and {len(cases)} cases. The limits are "
            f"{MOST_TREATMENTS} treatments, and {MOST_CELLS:,} for the three multiplied."
        )
    truth, ratings, cell = rows["truth"].to_numpy(), rows["rating"].to_numpy(), treatment * len(readers) + reader
    for name, values in (("truth", truth), ("cluster", cluster)):
        if lines := _clash(rows.index, case, values):
            raise DprimeError(f"{lines} give one case two values of {name!r}. Each case needs a name of its own.")
    if lines := _clash(rows.index, cell * len(cases) + case, np.arange(len(case))):
        raise DprimeError(
            f"{lines} have the same reader, treatment and case. If another column tells them apart, name it, as in "
            "--column reader=NAME."
        )

    read = ~np.isnan(ratings)
    kept, cluster[read] = np.unique(cluster[read], return_inverse=True)
    members = pd.Series(np.flatnonzero(read)).groupby(cell[read]).agg(list)

    def auc(treatment: int, reader: int) -> Merit:
        rated = np.array(members.get(treatment * len(readers) + reader, []), int)
        try:
            return jackknife_auc(truth[rated], ratings[rated], cluster[rated], max(len(kept), 1))
        except DprimeError as error:
            raise DprimeError(
                f"reader {readers[reader]!r} rated {(truth[rated] == 0).sum()} absent and {truth[rated].sum()} present "
                f"cases in treatment {treatments[treatment]!r}, and {error}. Every reader must read every treatment: "
                "add those readings, or leave the reader out."
            ) from None

    has_read = np.bincount(cell[read], minlength=len(treatments) * len(readers)).reshape(len(treatments), -1) > 0
    models = _standalone(has_read)
    panel = [number for number in range(len(readers)) if number not in models.values()]
    aucs = [Merit.stack([auc(each, models.get(each, number)) for number in panel]) for each in range(len(treatments))]

    absent, present = (len(np.unique(case[read & (truth == label)])) for label in (0, 1))
    full, notes = ((len(treatments) - len(models)) * len(panel) + len(models)) * (absent + present), []
    if read.sum() < full:
        notes.append(
            f"{full - read.sum()} of {full} readings are missing. Each AUC is from the cases that were read, which "
            "is right if they are missing by design or by chance, and not because they were hard."
        )
    if "cluster" in rows:
        notes.append(f"the cases are in {len(clusters)} clusters, which are left out whole.")
    standalone = {treatments[each]: readers[number] for each, number in models.items()}
    for name, model in standalone.items():
        notes.append(f"{model!r} alone read {name!r}, so it counts as a standalone model, not as a random reader.")
    return Rated(
        treatments, [readers[number] for number in panel], Merit.stack(aucs), absent, present, notes, standalone
    )


def _standalone(has_read: np.ndarray) -> dict[int, int]:
    """Each treatment whose only reader reads nothing that others read, with that reader. `has_read` has both axes."""
    is_shared = has_read.sum(1) > 1
    on_panel = has_read[is_shared].any(0)
    alone = {int(each): int(has_read[each].argmax()) for each in np.flatnonzero(has_read.sum(1) == 1)}
    return {treatment: reader for treatment, reader in alone.items() if is_shared.any() and not on_panel[reader]}


def _clash(lines: pd.Index, keys: Whole, values: Whole) -> str:
    """The first two lines, if any, with one key and different values."""
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    rows = np.flatnonzero(values != values[first[inverse]])
    return f"lines {lines[first[inverse[rows[0]]]]} and {lines[rows[0]]}" if len(rows) else ""
