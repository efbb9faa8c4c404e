"""A table of a user's slices: each one's file, and the lesion in it, if any."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dprime.core.chunks import SPLITS, Split
from dprime.errors import DprimeError
from dprime.io.columns import Columns

SIGNALS = {"calcification": 0, "microcalcification": 0, "mass": 1, "none": -1, "absent": -1, "": -1}
SHARES: tuple[Split, ...] = ("train", "test", "train", "validation", "test")  # patients are dealt out in this order


@dataclass(frozen=True)
class Slice:
    file: Path
    lesion: tuple[int, int, int]  # -1 for none, 0 for a calcification or 1 for a mass; its row; its column
    patient: int
    split: Split


def read_locations(path: Path, told: Columns | None = None) -> tuple[list[Slice], list[str]]:
    """The slices, and notes on whatever in the table is not read."""
    from dprime.io.cells import fault  # not above: pandas would slow the start of every run
    from dprime.io.table import opened_table

    with opened_table(path, ["file"], told) as table:
        files = [path.parent / name for name in table.require("file")]
        signals = [cell.lower() for cell in table.require("signal")]
        columns = {axis: table.require(role, first=axis) for axis, role in (("x", "column"), ("y", "row"))}
        patients = [cell.lower() for cell in table.require("patient", first="patient")]

        def refuse(index: int, problem: str) -> DprimeError:
            return DprimeError(f"line {table.lines[index]}: {problem}.")

        # Without a column of splits, the order is fixed by the names, and unrelated to how they sort.
        dealt = sorted(set(patients), key=lambda name: hashlib.sha256(name.encode()).digest())
        numbers = {patient: number for number, patient in enumerate(dealt)}
        splits: list[str] = [SHARES[numbers[name] % len(SHARES)] for name in patients]
        if (stated := table.find("split")) is not None:
            splits = [cell.lower() for cell in stated]
        seen: dict[Path | str, int] = {}
        for index, (file, signal, patient, split) in enumerate(zip(files, signals, patients, splits, strict=True)):
            if not file.is_file():
                raise refuse(index, f"there is no file {file}")
            if seen.setdefault(file, index) != index:
                raise refuse(
                    index, f"{file.name} is on line {table.lines[seen[file]]} too, and a slice may hold only one lesion"
                )
            if signal not in SIGNALS or (not signal and columns["x"].iloc[index]):
                raise refuse(index, f"the signal {signal!r} is not calcification, mass or none")
            if not patient or split not in SPLITS:
                raise refuse(
                    index,
                    f"the split {split!r} is not train, validation or test" if patient else "the patient is missing",
                )
            if splits[seen.setdefault(patient, index)] != split:
                raise refuse(index, f"the patient {patient!r} is in two splits")

        def pixels(axis: str) -> list[int]:
            column = columns[axis].where([SIGNALS[signal] >= 0 for signal in signals], "0")
            if np.isnan(values := table.numbers(column, may_be_large=True)).any():
                raise fault(column, np.isnan(values), "{} is not a number")
            return values.clip(-1, 1e6).round().astype(int).tolist()

        y, x = pixels("y"), pixels("x")
    slices = [
        Slice(file, (SIGNALS[signals[i]], y[i], x[i]), numbers[patients[i]], SPLITS[SPLITS.index(splits[i])])
        for i, file in enumerate(files)
    ]
    return slices, [f"In {path}, {note}" for note in table.notes()]
