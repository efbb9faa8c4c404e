"""What a figure is drawn from."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from dprime.core.words import name_of
from dprime.evaluation.ceiling import MEASUREMENT
from dprime.io.records import Settings

DOSE, ACCELERATION = 25, 4  # pictures are of the conditions nearest to these, where a restorer has work to do


class Source:
    def __init__(self, settings: Settings, folders: Sequence[Path]) -> None:
        self.settings = settings
        self.folders = {folder.stem: folder for folder in folders}
        self.rows: list[Settings] = [row for row in settings["rows"] if row["repeat"] == 0]
        self.variables = list(dict.fromkeys(name for row in self.rows for name in row["variables"]))
        self.versions = list(dict.fromkeys(row["images"] for row in self.rows))

    def table(self, name: str) -> pd.DataFrame:
        (folder,) = self.folders.values()
        if not (folder / f"{name}.csv").exists():  # a table without rows has no file
            return pd.DataFrame()
        names = dict.fromkeys(("study", "images", "observer", "region", "shift", "first", "second"), str)
        rows = pd.read_csv(folder / f"{name}.csv", dtype=names, keep_default_na=False, na_values=["", "nan"])
        if name == "detection" and "ceiling" in rows:  # the ideal observer is a line, drawn from the others' rows
            rows = rows[rows["images"] != MEASUREMENT].infer_objects()
        if name == "detection" and "n_readers" in rows:  # humans read only some conditions, and have their own figure
            return rows[rows["n_readers"].isna()].infer_objects()
        return rows

    def title(self, variables: Settings) -> str:
        """Some variables' values, as text that matplotlib will not read as mathematics."""
        words = []
        for name, value in variables.items():
            text = f"{value:g}" if isinstance(value, float) else str(value)
            unit = " mm" if name == "insert" else ""
            words.append(name_of(text) if name in ("signal", "shift") else f"{name.rpartition('.')[2]} {text}{unit}")
        return ", ".join(words).replace("_", " ").replace("$", r"\$")

    def folder(self, row: Settings, step: str) -> Path:
        """Of a row's `images`, `restorer` or `observer`."""
        return self.folders[row["steps"][step]]

    def observer(self, kind: str) -> str:
        """The name of the study's first observer of a kind."""
        return next(row["observer"] for row in self.rows if self.settings["observers"][row["observer"]]["kind"] == kind)

    def each_version(self, observer: str | None = None, *, length: int = 8) -> dict[str, Settings]:
        """One row for each version, at the signal length nearest to `length`. The paper pictures 8."""
        rows = [row for row in self.rows if observer in (None, row["observer"])]
        rows.sort(
            key=lambda row: (
                abs(row["variables"].get("signal_length", length) - length),
                -row["variables"].get("signal_length", 0),
                -row["variables"].get("insert", 0),
                abs(row["variables"].get("dose", DOSE) - DOSE),
                abs(row["variables"].get("acceleration", ACCELERATION) - ACCELERATION),
            )
        )
        return {images: next(row for row in rows if row["images"] == images) for images in self.versions}
