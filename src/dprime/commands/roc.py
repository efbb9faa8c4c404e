"""`dprime roc`: AUCs and paired tests from a table of scores."""

import json
import math
import sys
from dataclasses import asdict
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from dprime.errors import DprimeError


def roc(
    file: Annotated[Path, typer.Argument(help="A CSV file with a column 'label' (0 or 1) and columns of scores.")],
    interval: Annotated[
        Literal["score", "delong"], typer.Option(help="'score' holds on small sets too; 'delong' is pROC's.")
    ] = "score",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")] = False,
) -> None:
    """Each column's AUC with its 95% interval, and the paired DeLong test of each two. Higher scores mean label 1."""
    from dprime.readers.scores import read_scores
    from dprime.statistics.comparison import compare
    from dprime.statistics.roc import roc

    table = read_scores(file)
    for note in table.notes:
        print(f"Note: {note}", file=sys.stderr)
    try:
        curves = {
            name: roc(table.labels, scores, clusters=table.cases, interval=interval)
            for name, scores in table.scores.items()
        }
    except DprimeError as error:
        raise DprimeError(f"{file}: {error}") from None
    scores = [
        {"name": name}
        | {key: getattr(curve, key) for key in ("auc", "variance", "auc_low", "auc_high", "dprime", "saturated")}
        for name, curve in curves.items()
    ]
    comparisons: list[dict[str, Any]] = [
        {"first": a, "second": b} | asdict(compare(curves[a], curves[b])) for a, b in combinations(curves, 2)
    ]
    if as_json:
        finite = [row | {"z": None} if math.isinf(row["z"]) else row for row in comparisons]  # JSON has no infinity
        print(json.dumps({"scores": scores, "comparisons": finite}, indent=1))
    else:
        print(
            f"{(table.labels == 0).sum()} absent and {(table.labels == 1).sum()} present cases; 95% {interval} "
            "intervals"
        )
        _print_tables(scores, comparisons)


def _print_tables(scores: list[dict[str, Any]], comparisons: list[dict[str, Any]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    areas = Table("score", "AUC", "interval", "d'", box=box.SIMPLE_HEAD)
    for row in scores:
        dprime = f"{row['dprime']:.3f}" + " (saturated)" * row["saturated"]
        areas.add_row(row["name"], f"{row['auc']:.4f}", f"{row['auc_low']:.4f} to {row['auc_high']:.4f}", dprime)
    tests = Table("first", "second", "difference", "interval", "z", "p", box=box.SIMPLE_HEAD)
    for row in comparisons:
        span = f"{row['low']:+.4f} to {row['high']:+.4f}"
        tests.add_row(
            row["first"], row["second"], f"{row['difference']:+.4f}", span, f"{row['z']:.2f}", f"{row['p']:.3g}"
        )
    console = Console(markup=False, emoji=False, width=None if sys.stdout.isatty() else 240)  # names stay text
    console.print(*([areas, tests] if comparisons else [areas]))
