"""Results on the terminal, as tables or JSON."""

import json
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from dprime.statistics.normal import SMALLEST_P

Rows = Sequence[Mapping[str, Any]]


def print_json(value: Any) -> None:
    def finite(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: finite(each) for key, each in value.items()}
        if isinstance(value, list):
            return [finite(each) for each in value]
        return None if isinstance(value, float) and not math.isfinite(value) else value  # JSON has no infinity

    print(json.dumps(finite(value), indent=1))


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)


def class_sizes(rows: Rows) -> str:
    sizes = (f"{row['n_absent']} absent and {row['n_present']} present" for row in rows)
    return f"{'; '.join(dict.fromkeys(sizes))} cases"


def p_value(p: float, digits: int = 3) -> str:
    if math.isnan(p):
        return "none"
    return f"< {SMALLEST_P:g}" if p <= SMALLEST_P else f"{p:.{digits}g}"


def print_results(areas: Rows, names: Sequence[str], comparisons: Rows) -> None:
    """`names` are the keys that tell the rows of `areas` apart."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from dprime.statistics.summary import in_words

    def span(row: Mapping[str, Any], low: str, high: str, form: str) -> str:
        return f"{row[low]:{form}} to {row[high]:{form}}"

    first = Table(*names, "AUC", "interval", "d'", "interval", box=box.SIMPLE_HEAD)
    for row in areas:
        first.add_row(
            *(_text(row[name]) for name in names),
            f"{row['auc']:.4f}",
            span(row, "auc_low", "auc_high", ".4f"),
            f"{row['dprime']:.3f} (saturated)" if row["saturated"] else f"{row['dprime']:.3f}",
            span(row, "dprime_low", "dprime_high", ".2f"),
        )
    keys = [*names[1:], "first", "second"]
    second = Table(*keys, "AUC difference", "interval", "z", "p", "the first is", box=box.SIMPLE_HEAD)
    for row in comparisons:
        numbers = f"{row['difference']:+.4f}", span(row, "low", "high", "+.4f"), f"{row['z']:.2f}", p_value(row["p"])
        second.add_row(*(_text(row[key]) for key in keys), *numbers, in_words(row))
    for column in (*first.columns, *second.columns):
        column.overflow = "fold"  # a narrow terminal cuts no digit
    console = Console(markup=False, emoji=False, width=None if sys.stdout.isatty() else 240)  # names stay text
    console.print(*([first, second] if comparisons else [first]))


def print_savings(doses: Rows) -> None:
    """The recommended observer's come last, where they stay in view."""
    from dprime.evaluation.doses import saving_in_words

    for row in sorted(doses, key=lambda row: row["recommended"]):
        where = ", pooled" if row["pooled"] else f", {row['region']}" if row.get("region") else ""
        role = " (recommended)" if row["recommended"] else ""
        print(f"{row['images']}, {row['observer']}{role}{where}: {saving_in_words(row)}")


def _text(cell: Any) -> str:
    return f"{cell:g}" if isinstance(cell, float) else str(cell)
