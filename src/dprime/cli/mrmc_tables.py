"""A multi-reader analysis on the terminal."""

import math
import sys
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from dprime.cli.printing import p_value
from dprime.core.words import counted

TITLES = {
    "auc": "AUC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "localisation": "Lesions found",
    "lroc_area": "LROC area",
}


def print_analysis(result: dict[str, Any]) -> None:
    cases = f"{result['n_absent']} absent and {result['n_present']} present cases"
    if result["forced_choice"]:
        cases = f"{result['n_present']} pairs in forced choice"
    print(f"{counted(result['n_readers'], 'reader')}, {cases}; jackknife covariances, 95% intervals")
    if not math.isnan(result["f"]):
        print(
            f"All treatments equal: F = {result['f']:.6f}, df = {result['df_treatments']} and {result['df']:.7g}, "
            f"p = {p_value(result['p'], 6)}".replace("= <", "<")
        )
    _print_measure("auc", result, result["margin"])
    _show(
        ["variance component", "estimate"],
        [[name, f"{value:.4g}"] for name, value in result["components"].items() if not math.isnan(value)],
    )
    for measure, found in result["measures"].items():
        _print_measure(measure, found, result["margin"])
    if rows := result.get("sizing"):
        print(
            f"To show a difference of {rows[0]['effect']:g} in AUC, two-sided at 5%, with every reader on every case:"
        )
        _show(["first", "second", "readers", "cases", "power"], [_size(row, result["forced_choice"]) for row in rows])


def _size(row: dict[str, Any], forced: bool) -> list[str]:
    names = [row["first"], row["second"], str(row["readers"])]
    if not row["cases"]:
        return [*names, "no number is enough", ""]
    kind = "pairs" if forced else f"in all, of which {row['present']:,} present"
    return [*names, f"{row['cases']:,} {kind}", f"{row['power']:.3f}"]


def _print_measure(measure: str, found: dict[str, Any], margin: float | None) -> None:
    treatments = found["treatments"]
    readers = dict.fromkeys(name for each in treatments for name in each["readers"])

    def values_of(reader: str) -> list[str]:
        return [f"{each['readers'][reader]:.4f}" if reader in each["readers"] else "" for each in treatments]

    _show(
        [f"{TITLES[measure]} of reader", *(each["name"] for each in treatments)],
        [
            *([name, *values_of(name)] for name in readers),
            ["mean", *(f"{each[measure]:.4f}" for each in treatments)],
            ["interval", *(_text(".4f", each[f"{measure}_low"], each[f"{measure}_high"]) for each in treatments)],
        ],
    )
    _show(
        ["first", "second", "difference", "interval", "df", "p"],
        [
            [
                row["first"],
                row["second"],
                _text("+.4f", row["difference"]),
                _text("+.4f", row["low"], row["high"]),
                _text(".4g", row["df"]),
                p_value(row["p"]),
            ]
            for row in found["comparisons"]
        ],
    )
    _show(
        ["treatment", "reference", f"non-inferior within {margin}", "one-sided p"],
        [
            [row["treatment"], row["reference"], "shown" if row["non_inferior"] else "not shown", p_value(row["p"])]
            for row in found["non_inferiority"]
        ],
    )


def _show(heads: list[str], rows: list[list[str]]) -> None:
    table = Table(*heads, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*row)
    if rows:
        Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 240).print(table)


def _text(form: str, *values: float) -> str:
    return "none" if math.isnan(sum(values)) else " to ".join(format(value, form) for value in values)
