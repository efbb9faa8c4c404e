"""A table of a user's slices: each one's file, and the lesion in it, if any."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from dprime.chunks import SPLITS, Split
from dprime.errors import DprimeError
from dprime.readers.table import opened_table

SIGNALS = {"calcification": 0, "microcalcification": 0, "mass": 1, "none": -1, "absent": -1, "": -1}
COLUMNS = ("file", "signal", "x", "y", "patient", "split")
SHARES: tuple[Split, ...] = ("train", "test", "train", "validation", "test")  # patients are dealt out in this order


@dataclass(frozen=True)
class Slice:
    file: Path
    lesion: tuple[int, int, int]  # -1 for none, 0 for a calcification or 1 for a mass; its row; its column
    patient: int
    split: Split


def read_locations(path: Path) -> list[Slice]:
    with opened_table(path, "file") as table:
        columns = {name.lower(): cells for name, cells in table.columns}
        if missing := [name for name in COLUMNS[:5] if name not in columns]:
            raise DprimeError(
                f"it has no column {missing[0]!r}. It needs {', '.join(COLUMNS[:5])}, and may have split."
            )

        def refuse(index: int, fault: str) -> DprimeError:
            return DprimeError(f"line {table.lines[index]}: {fault}.")

        files = [path.parent / name for name in columns["file"]]
        signals, patients = ([cell.lower() for cell in columns[name]] for name in ("signal", "patient"))
        # Without a column of splits, the order is fixed by the names, and unrelated to how they sort.
        dealt = sorted(set(patients), key=lambda name: hashlib.sha256(name.encode()).digest())
        numbers = {patient: number for number, patient in enumerate(dealt)}
        splits = [
            cell.lower() for cell in columns.get("split", [SHARES[numbers[name] % len(SHARES)] for name in patients])
        ]
        seen: dict[Path | str, int] = {}
        for index, (file, signal, patient, split) in enumerate(zip(files, signals, patients, splits, strict=True)):
            if not file.is_file():
                raise refuse(index, f"there is no file {file}")
            if seen.setdefault(file, index) != index:
                raise refuse(
                    index, f"{file.name} is on line {table.lines[seen[file]]} too, and a slice may hold only one lesion"
                )
            if signal not in SIGNALS or (not signal and columns["x"][index]):
                raise refuse(index, f"the signal {signal!r} is not calcification, mass or none")
            if not patient or split not in SPLITS:
                raise refuse(
                    index,
                    f"the split {split!r} is not train, validation or test" if patient else "the patient is missing",
                )
            if splits[seen.setdefault(patient, index)] != split:
                raise refuse(index, f"the patient {patient!r} is in two splits")

        def pixels(axis: str) -> list[int]:
            cells = [cell if SIGNALS[signal] >= 0 else "0" for cell, signal in zip(columns[axis], signals, strict=True)]
            return table.numbers(axis, cells, may_be_large=True).clip(-1, 1e6).round().astype(int).tolist()

        y, x = pixels("y"), pixels("x")
    return [
        Slice(file, (SIGNALS[signals[i]], y[i], x[i]), numbers[patients[i]], SPLITS[SPLITS.index(splits[i])])
        for i, file in enumerate(files)
    ]
