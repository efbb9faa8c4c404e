"""Tables as CSV files."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

TABLES = (
    "detection",
    "fidelity",
    "comparisons",
    "search",
    "search_curves",
    "claims",
    "published",
    "repeats",
    "spectra",
    "training",
)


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
        writer.writerows(
            {key: f"{value:.8g}" if isinstance(value, float) else value for key, value in row.items()} for row in rows
        )


def read_table(folder: Path | str, name: str) -> list[dict[str, str]]:
    """The rows, as text."""
    with Path(folder, f"{name}.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def merge_tables(studies: Sequence[Path], output: Path) -> None:
    for name in TABLES:
        write_table(output / f"{name}.csv", (row for folder in studies for row in read_table(folder, name)))
