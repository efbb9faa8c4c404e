"""`dprime roc`: AUCs and paired tests from a table of scores."""

from itertools import combinations
from pathlib import Path
from typing import Annotated, Literal

import typer

from dprime.commands.printing import print_json, print_notes, print_results
from dprime.errors import DprimeError

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]
Margin = Annotated[float, typer.Option(min=0, max=1, help="A change in d' under this share of it counts as none.")]


def roc(
    file: Annotated[
        Path, typer.Argument(help="A CSV or xlsx file with a column 'label' (0 or 1) and columns of scores.")
    ],
    interval: Annotated[
        Literal["score", "delong"], typer.Option(help="'score' holds on small sets too; 'delong' is pROC's.")
    ] = "score",
    margin: Margin = 0.05,
    plot: Annotated[Path | None, typer.Option(help="Draw the ROC curves in this .png, .pdf or .svg file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Each column's AUC with its 95% interval, and the paired DeLong test of each two. Higher scores mean label 1."""
    from dprime.readers.scores import read_scores
    from dprime.statistics.roc import roc
    from dprime.statistics.summary import judged, performance

    table = read_scores(file)
    print_notes(table.notes)
    try:
        curves = {
            name: roc(table.labels, scores, clusters=table.cases, interval=interval)
            for name, scores in table.scores.items()
        }
    except DprimeError as error:
        raise DprimeError(f"{file}: {error}") from None
    scores = [
        {"name": name} | performance(curve) | {"variance": curve.variance, "saturated": curve.saturated}
        for name, curve in curves.items()
    ]
    comparisons = [{"first": a, "second": b} | judged(curves[a], curves[b], margin) for a, b in combinations(curves, 2)]
    if plot:
        from dprime.figures.roc import plot_roc

        plot_roc(plot, table.labels, table.scores, curves)
    if as_json:
        print_json({"scores": scores, "comparisons": comparisons})
    else:
        print("{n_absent} absent and {n_present} present cases;".format(**scores[0]), f"95% {interval} intervals")
        print_results(scores, ["name"], comparisons)
