"""Tables as CSV files."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

TABLES = (
    "detection",
    "fidelity",
    "comparisons",
    "dose",
    "acceleration",
    "tradeoffs",
    "false_alarms",
    "notes",
    "search",
    "search_curves",
    "readers",
    "claims",
    "published",
    "repeats",
    "spectra",
    "frequencies",
    "training",
)
# What a spreadsheet would run: a cell that starts like a formula, and is not a number.
FORMULA = r"(?![+-](\d+\.?\d*|\.\d+|inf)(e[+-]?\d+)?\Z)\s*[=+@-]"


def write_table(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """A column that only some rows have goes beside its neighbours there, and is empty elsewhere."""
    rows = list(rows)
    columns = ["study"]
    for keys in dict.fromkeys(tuple(row) for row in rows):
        for position, key in enumerate(keys):
            if key not in columns:
                later = [columns.index(other) for other in keys[position:] if other in columns]
                columns.insert(later[0] if later else len(columns), key)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows({key: cell(value) for key, value in row.items()} for row in rows)


def cell(value: Any) -> Any:
    """An apostrophe keeps text that starts like a formula as text."""
    if isinstance(value, float):
        return f"{value:.8g}"
    return f"'{value}" if isinstance(value, str) and re.match(FORMULA, value) else value


def read_table(folder: Path | str, name: str) -> list[dict[str, str]]:
    """The rows, as text. A table without rows may have no file."""
    if not (path := Path(folder, f"{name}.csv")).exists():
        return []
    with path.open(newline="", encoding="utf-8") as file:
        return [
            {key: re.sub(f"^'(?={FORMULA})", "", text) for key, text in row.items()} for row in csv.DictReader(file)
        ]


def merge_tables(studies: Sequence[Path], output: Path) -> None:
    """Writes those that have rows."""
    for name in TABLES:
        if rows := [row for folder in studies for row in read_table(folder, name)]:
            write_table(output / f"{name}.csv", rows)
        else:
            (output / f"{name}.csv").unlink(missing_ok=True)


def grouped(rows: list[dict[str, str]], *keys: str) -> dict[tuple[str, ...], list[dict[str, str]]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row.get(key, "") for key in keys)].append(row)
    return groups
