"""`dprime roc`: AUCs and paired tests from a table of scores."""

from itertools import combinations
from pathlib import Path
from typing import Annotated, Literal

import typer

from dprime.cli.options import AsJson, Column, Margin, Positive
from dprime.cli.printing import class_sizes, print_json, print_notes, print_results
from dprime.errors import DprimeError


def roc(
    file: Annotated[Path, typer.Argument(help="A table with a column of labels, such as 0 and 1, and scores.")],
    column: Column = None,
    positive: Positive = None,
    interval: Annotated[
        Literal["score", "delong"], typer.Option(help="'score' holds on small sets too; 'delong' is pROC's.")
    ] = "score",
    margin: Margin = 0.05,
    plot: Annotated[Path | None, typer.Option(help="Draw the ROC curves in this .png, .pdf or .svg file.")] = None,
    as_json: AsJson = False,
) -> None:
    """The AUC of each set of scores with its 95% interval, and DeLong's test of each two. Higher means present."""
    from dprime.io.columns import Columns
    from dprime.io.score_tables import read_scores
    from dprime.statistics.roc import roc
    from dprime.statistics.summary import judged, performance

    table = read_scores(file, Columns.from_options(column, positive))
    print_notes(table.notes)
    sets, curves = table.sets, {}
    for name, each in sets.items():
        try:
            curves[name] = roc(each.labels, each.scores, clusters=each.clusters, interval=interval)
        except DprimeError as error:
            raise DprimeError(f"{file}, scores {name!r}: {error}") from None
    scores = [
        {"name": name} | performance(curve) | {"variance": curve.variance, "saturated": curve.saturated}
        for name, curve in curves.items()
    ]
    comparisons = [
        {"first": a, "second": b} | judged(curves[a], curves[b], margin, paired=sets[a].is_paired_with(sets[b]))
        for a, b in combinations(curves, 2)
    ]
    if plot:
        from dprime.report.figures.roc import plot_roc

        plot_roc(plot, sets, curves)
    if as_json:
        print_json({"scores": scores, "comparisons": comparisons, "notes": table.notes})
    else:
        print(f"{class_sizes(scores)}; 95% {interval} intervals")
        print_results(scores, ["name"], comparisons)
