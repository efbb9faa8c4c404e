"""From readers' answers, a row each, to each reader's figures of merit under each treatment."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from dprime.errors import DprimeError
from dprime.io.cells import identities
from dprime.statistics.jackknife import Merit, Whole, jackknife_auc, jackknife_pc

MOST_TREATMENTS = 50
MOST_CELLS = 20_000_000  # treatments x readers x cases
Measure = Callable[[Whole, Whole, int], Merit]  # from the numbers of some rows, their clusters, and the count of those


@dataclass
class Rated:
    treatments: list[str]
    readers: list[str]
    aucs: Merit  # with those two axes. In forced choice, the proportion correct
    n_absent: int
    n_present: int
    notes: list[str]
    # Each treatment that one model read alone, with that model's name. Its values stand in every reader's place.
    standalone: dict[str, str] = field(default_factory=dict)
    forced: bool = False  # a case is then a pair of images, which counts among both the absent and the present
    others: dict[str, Merit] = field(default_factory=dict)  # such as the sensitivity, where the answers show it


def rated_rows(rows: pd.DataFrame, *, forced: bool = False) -> Rated:
    """`rows` have a reader, treatment, case, truth and rating, and perhaps a cluster, an `answer` and `found`.

    In forced choice, the rating is 1 for a correct choice and 0 for a wrong one.
    """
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
        if lines := clash(rows.index, case, values):
            raise DprimeError(f"{lines} give one case two values of {name!r}. Each case needs a name of its own.")
    if lines := clash(rows.index, cell * len(cases) + case, np.arange(len(case))):
        raise DprimeError(
            f"{lines} have the same reader, treatment and case. If another column tells them apart, name it, as in "
            "--column reader=NAME."
        )

    read = ~np.isnan(ratings)
    kept, cluster[read] = np.unique(cluster[read], return_inverse=True)
    members = pd.Series(np.flatnonzero(read)).groupby(cell[read]).agg(list)

    def merit(measure: Measure, treatment: int, reader: int) -> Merit:
        rated = np.array(members.get(treatment * len(readers) + reader, []), int)
        try:
            return measure(rated, cluster[rated], max(len(kept), 1))
        except DprimeError as error:
            counts = len(rated) if forced else f"{(truth[rated] == 0).sum()} absent and {truth[rated].sum()} present"
            raise DprimeError(
                f"reader {readers[reader]!r} rated {counts} cases in treatment {treatments[treatment]!r}, and {error}. "
                "Every reader must read every treatment: add those readings, or leave the reader out."
            ) from None

    has_read = np.bincount(cell[read], minlength=len(treatments) * len(readers)).reshape(len(treatments), -1) > 0
    models = _standalone(has_read)
    panel = [number for number in range(len(readers)) if number not in models.values()]
    measures, notes = _measures(rows, read, forced)
    merits = {
        name: Merit.stack(
            [
                Merit.stack([merit(measure, each, models.get(each, number)) for number in panel])
                for each in range(len(treatments))
            ]
        )
        for name, measure in measures.items()
    }

    absent, present = (len(np.unique(case[read & (truth == label)])) for label in (0, 1))
    full = ((len(treatments) - len(models)) * len(panel) + len(models)) * (absent + present)
    if read.sum() < full:
        notes.append(
            f"{full - read.sum()} of {full} readings are missing. Each AUC is from the cases that were read, which "
            "is right if they are missing by design or by chance, and not because they were hard."
        )
    if len(clusters) < len(cases):
        notes.append(f"the cases are in {len(clusters)} clusters, which are left out whole.")
    standalone = {treatments[each]: readers[number] for each, number in models.items()}
    for name, model in standalone.items():
        notes.append(f"{model!r} alone read {name!r}, so it counts as a standalone model, not as a random reader.")
    names, sizes = [readers[number] for number in panel], (present if forced else absent, present)
    return Rated(treatments, names, merits.pop("auc"), *sizes, notes, standalone, forced, merits)


def _measures(rows: pd.DataFrame, read: np.ndarray, forced: bool) -> tuple[dict[str, Measure], list[str]]:
    """Those that the columns allow, by name, and notes on them."""
    truth, ratings = rows["truth"].to_numpy(), rows["rating"].to_numpy()

    def area(scores: np.ndarray) -> Measure:
        return lambda some, clusters, count: jackknife_auc(truth[some], scores[some], clusters, count)

    def share(is_right: np.ndarray, label: int) -> Measure:
        def measure(some: Whole, clusters: Whole, count: int) -> Merit:
            if not (among := truth[some] == label).any():
                raise DprimeError("it needs two cases or more")
            return jackknife_pc(truth[some][among], is_right[some][among], clusters[among], count)

        return measure

    if forced:
        return {"auc": share(ratings, 1)}, ["in forced choice, the AUC is the proportion correct."]
    measures, notes = {"auc": area(ratings)}, []
    if "answer" in rows and (lacking := rows["answer"][read].isna().sum()):
        notes.append(f"{lacking} ratings have no yes or no beside them, so there is no sensitivity or specificity.")
    elif "answer" in rows:
        answers = rows["answer"].to_numpy()
        measures |= {"sensitivity": share(answers, 1), "specificity": share(1 - answers, 0)}
    if "found" in rows and (lacking := rows["found"][read & (truth == 1)].isna().sum()):
        notes.append(
            f"{lacking} ratings of present cases do not say if the lesion was found, so there is no localisation."
        )
    elif "found" in rows:
        found = rows["found"].to_numpy()
        # A lesion that was not pointed at ranks last.
        measures |= {
            "localisation": share(found, 1),
            "lroc_area": area(np.where((truth == 0) | (found == 1), ratings, -np.inf)),
        }
    return measures, notes


def _standalone(has_read: np.ndarray) -> dict[int, int]:
    """Each treatment whose only reader reads nothing that others read, with that reader. `has_read` has both axes."""
    is_shared = has_read.sum(1) > 1
    on_panel = has_read[is_shared].any(0)
    alone = {int(each): int(has_read[each].argmax()) for each in np.flatnonzero(has_read.sum(1) == 1)}
    return {treatment: reader for treatment, reader in alone.items() if is_shared.any() and not on_panel[reader]}


def clash(lines: pd.Index, keys: Whole, values: Whole) -> str:
    """The first two lines, if any, with one key and different values."""
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    rows = np.flatnonzero(values != values[first[inverse]])
    return f"lines {lines[first[inverse[rows[0]]]]} and {lines[rows[0]]}" if len(rows) else ""
