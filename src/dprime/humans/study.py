"""A reader study's folder: record.json and images/, which never change, and answers/, which only grows."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from dprime.errors import DprimeError
from dprime.io.records import Settings, read_record

READINGS = Path("readings")  # beside results/, where Snakemake deletes nothing
Method = Literal["yes-no", "2afc"]
CONFIDENCE = ("Guessing", "Unsure", "Fairly sure", "Certain")


@dataclass(frozen=True)
class Case:
    split: str
    number: int  # its row among the split's cases, as in scores.csv
    label: int
    group: int  # cases of one group, such as one phantom, are not independent
    location: list[int] | None = None  # the lesion's row and column
    tolerance: float = 0  # a click within this many pixels has found it


class ReaderStudy:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self.record = read_record(folder)
            self.method: Method = self.record["method"]
            self.cases = [Case(**each) for each in self.record["cases"]]
            self.versions: list[Settings] = self.record["versions"]
            # A trial is one index into the cases, or in forced choice two: the absent case and the present one.
            self.trials: list[list[int]] = self.record["trials"]
        except DprimeError:
            raise
        except (OSError, ValueError, KeyError, TypeError):
            raise DprimeError(f"{folder} is not a reader study: its record.json is missing or damaged.") from None

    @cached_property
    def identity(self) -> str:
        """Of the whole record, which holds every image's hash."""
        return hashlib.sha256(json.dumps(self.record, sort_keys=True).encode()).hexdigest()[:16]

    def image(self, version: int, case: int) -> bytes:
        path = image_path(self.folder, version, case)
        content = path.read_bytes() if path.exists() else b""
        if hashlib.sha256(content).hexdigest() != self.versions[version]["sha256"][case]:
            raise DprimeError(f"{path} is missing, or is not the image that was frozen. Restore it from a copy.")
        return content


def folders_named(name: str) -> list[Path]:
    """The reader studies that a name stands for: a folder, one under readings/, or all of one study of a run."""
    for folder in (Path(name), READINGS / name):
        if (folder / "record.json").exists():
            return [folder]
    folders = [record.parent for record in sorted(READINGS.glob("[!.]*/record.json"))]
    return [folder for folder in folders if ReaderStudy(folder).record.get("study") == name]


def one_folder_named(name: str) -> Path:
    if len(folders := folders_named(name)) > 1:
        raise DprimeError(f"{name} has several reader studies. Name one: {', '.join(each.name for each in folders)}.")
    if not folders:
        raise DprimeError(f"There is no file or reader study {name}.")
    return folders[0]


def image_path(folder: Path, version: int, case: int) -> Path:
    return folder / "images" / f"{version}-{case}.png"
