"""A run's files of scores: the columns `label` and perhaps `case`, and one for each observer."""

import csv
from collections.abc import Mapping
from pathlib import Path

from dprime.core.scores import Scores


def write_scores(path: Path, observers: Mapping[str, Scores]) -> None:
    """Of observers that read the same cases."""
    first = next(iter(observers.values()))
    columns = {"label": first.label, "case": first.case} | {name: each.score for name, each in observers.items()}
    lists = {name: values.tolist() for name, values in columns.items() if values is not None}
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(lists)
        writer.writerows(zip(*lists.values(), strict=True))


def read_score_file(path: Path) -> dict[str, Scores]:
    import pandas as pd

    columns = {name: values.to_numpy() for name, values in pd.read_csv(path).items()}
    labels, cases = columns.pop("label"), columns.pop("case", None)
    return {name: Scores(labels, scores, cases) for name, scores in columns.items()}
