"""`dprime mrmc`: multi-reader, multi-case analysis of ratings."""

import math
import sys
from dataclasses import asdict
from itertools import combinations, permutations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dprime.cli.options import AsJson, Column, Positive
from dprime.cli.printing import p_value, print_json, print_notes
from dprime.core.words import counted
from dprime.errors import DprimeError

if TYPE_CHECKING:
    from dprime.io.ratings import Rated


def mrmc(
    file: Annotated[
        Path,
        typer.Argument(
            help="A table with the columns reader, treatment, case, truth and rating, and perhaps patient; one with a "
            "column a reader; an iMRMC file; or a folder of 'dprime read'."
        ),
    ],
    margin: Annotated[
        float | None, typer.Option(help="Test non-inferiority: the loss of AUC that counts as none, such as 0.05.")
    ] = None,
    column: Column = None,
    positive: Positive = None,
    as_json: AsJson = False,
) -> None:
    """Do treatments differ in AUC, over readers and cases? Obuchowski-Rockette, with Hillis's degrees of freedom."""
    from dprime.humans.marks import rated
    from dprime.io.columns import Columns
    from dprime.io.ratings import read_ratings

    if margin is not None and not 0 < margin < 0.5:
        raise DprimeError(f"--margin is in AUC, and must lie between 0 and 0.5, not {margin:g}.")
    told = Columns.from_options(column, positive)
    result = analysis(rated(file) if file.is_dir() else read_ratings(file, told), margin)
    print_notes(result["notes"])
    if as_json:
        print_json(result)
    else:
        _print_tables(result)


def analysis(rated: "Rated", margin: float | None) -> dict[str, Any]:
    from dprime.statistics.mrmc import ReaderMean, obuchowski_rockette, reader_mean

    def spread(mean: ReaderMean) -> dict[str, float]:
        return {"standard_error": mean.standard_error, "df": mean.df}

    aucs = {name: rated.aucs[index] for index, name in enumerate(rated.treatments)}
    treatments: list[dict[str, Any]] = []
    comparisons: list[dict[str, Any]] = []
    non_inferiority = []
    for name, merit in aucs.items():
        mean = reader_mean(merit)
        low, high = mean.interval((0, 1))
        readers = dict(zip(rated.readers, merit.value.tolist(), strict=True))
        if name in rated.standalone:
            readers = {rated.standalone[name]: mean.value}
        treatments.append(
            {"name": name, "auc": mean.value, "auc_low": low, "auc_high": high, **spread(mean), "readers": readers}
        )
    for first, second in combinations(aucs, 2):
        mean = reader_mean(aucs[first] - aucs[second])
        low, high = mean.interval()
        names = {"first": first, "second": second}
        comparisons.append(names | {"difference": mean.value, "low": low, "high": high, **spread(mean), "p": mean.p})
    if margin:
        for first, second in permutations(aucs, 2):
            p = reader_mean(aucs[first] - aucs[second]).p_above(-margin)
            non_inferiority.append({"treatment": first, "reference": second, "p": p, "non_inferior": p < 0.025})

    notes = {
        "there is one reader, so intervals and tests are for that reader alone.": len(rated.readers) == 1,
        "there is one treatment, so there is nothing to compare.": len(aucs) == 1,
        "where neither readers nor cases vary, as when every rating is right, there is no interval and no test.": any(
            not row["standard_error"] for row in (*treatments, *comparisons)
        ),
    }
    return asdict(obuchowski_rockette(rated.aucs)) | {
        "n_readers": len(rated.readers),
        "n_absent": rated.n_absent,
        "n_present": rated.n_present,
        "treatments": treatments,
        "comparisons": comparisons,
        "margin": margin,
        "non_inferiority": non_inferiority,
        "notes": rated.notes + [note for note, applies in notes.items() if applies],
    }


def _print_tables(result: dict[str, Any]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 240)

    def show(heads: list[str], rows: list[list[str]]) -> None:
        table = Table(*heads, box=box.SIMPLE_HEAD)
        for row in rows:
            table.add_row(*row)
        if rows:
            console.print(table)

    def text(form: str, *values: float) -> str:
        return "none" if math.isnan(sum(values)) else " to ".join(format(value, form) for value in values)

    treatments = result["treatments"]
    readers = dict.fromkeys(name for each in treatments for name in each["readers"])

    def aucs_of(reader: str) -> list[str]:
        return [f"{each['readers'][reader]:.4f}" if reader in each["readers"] else "" for each in treatments]

    print(
        f"{counted(result['n_readers'], 'reader')}, {result['n_absent']} absent and "
        f"{result['n_present']} present cases; jackknife covariances, 95% intervals"
    )
    if not math.isnan(result["f"]):
        print(
            f"All treatments equal: F = {result['f']:.6f}, df = {result['df_treatments']} and {result['df']:.7g}, "
            f"p = {p_value(result['p'], 6)}".replace("= <", "<")
        )
    show(
        ["AUC of reader", *(each["name"] for each in treatments)],
        [
            *([name, *aucs_of(name)] for name in readers),
            ["mean", *(f"{each['auc']:.4f}" for each in treatments)],
            ["interval", *(text(".4f", each["auc_low"], each["auc_high"]) for each in treatments)],
        ],
    )
    show(
        ["first", "second", "difference", "interval", "df", "p"],
        [
            [
                row["first"],
                row["second"],
                text("+.4f", row["difference"]),
                text("+.4f", row["low"], row["high"]),
                text(".4g", row["df"]),
                p_value(row["p"]),
            ]
            for row in result["comparisons"]
        ],
    )
    show(
        ["treatment", "reference", f"non-inferior within {result['margin']}", "one-sided p"],
        [
            [row["treatment"], row["reference"], "shown" if row["non_inferior"] else "not shown", p_value(row["p"])]
            for row in result["non_inferiority"]
        ],
    )
    show(
        ["variance component", "estimate"],
        [[name, f"{value:.4g}"] for name, value in result["components"].items() if not math.isnan(value)],
    )
