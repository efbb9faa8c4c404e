"""One reader's file: a line of JSON with their order of trials, and then one for each sitting and each answer."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from dprime.errors import DprimeError
from dprime.humans.order import Showing, reading_order
from dprime.humans.study import ReaderStudy
from dprime.io.columns import folded
from dprime.io.records import FORMAT_VERSION, Settings, check_format

FINISHED, UNFINISHED, SET_ASIDE = "finished", "unfinished", "set aside"


@dataclass
class Reader:
    path: Path
    name: str
    order: list[Showing]
    size: int = 0  # of the file's whole lines, in bytes
    sittings: list[Settings] = field(default_factory=list)
    answers: list[Settings] = field(default_factory=list)

    @property
    def finished(self) -> bool:
        return len(self.answers) == len(self.order)

    @property
    def marker(self) -> Path:
        """A file beside the answers, which sets them aside while it exists. It holds the reason."""
        return self.path.with_suffix(".set-aside.txt")

    @property
    def status(self) -> str:
        """Only the answers of a reader who is `FINISHED` count in any result."""
        return SET_ASIDE if self.marker.exists() else FINISHED if self.finished else UNFINISHED

    def add(self, entry: Settings) -> None:
        """It counts only once it is on disk."""
        self._write(entry)
        self._take(entry)

    def _write(self, entry: Settings) -> None:
        line = json.dumps(entry | {"time": datetime.now(UTC).isoformat(timespec="milliseconds")}).encode() + b"\n"
        with self.path.open("ab") as file:
            file.truncate(self.size)  # what a crash or a full disk left of a line, which no page was told is saved
            file.write(line)
            file.flush()
            os.fsync(file.fileno())
        self.size += len(line)

    def _take(self, entry: Settings) -> None:
        (self.answers if "trial" in entry else self.sittings).append(entry)


def enrol(study: ReaderStudy, name: str) -> Reader:
    folder = study.folder / "answers"
    folder.mkdir(exist_ok=True)
    number = max((int(path.stem) for path in folder.glob("*.jsonl") if path.stem.isdecimal()), default=0)
    reader = Reader(folder / f"{number + 1:03}.jsonl", name, reading_order(study, number))
    reader._write({"format_version": FORMAT_VERSION, "study": study.identity, "reader": name, "order": reader.order})
    sync(folder, study.folder)
    return reader


def readers_of(study: ReaderStudy) -> list[Reader]:
    readers: dict[str, Reader] = {}
    for path in sorted(study.folder.glob("answers/[!.]*.jsonl")):
        if reader := _read(path, study):
            if other := readers.get(reader.name.casefold()):
                raise DprimeError(f"{other.path} and {path} are both of reader {reader.name!r}. Move one away.")
            readers[reader.name.casefold()] = reader
    return list(readers.values())


def by_code(readers: Iterable[Reader], code: str) -> Reader | None:
    """The reader with this code or, failing that, with one that differs only in spaces, marks and leading zeros."""

    def plain(name: str) -> str:
        return re.sub(r"(?<!\d)0+(?=\d)", "", re.sub(r"[\W_]", "", folded(name)))

    alike = [reader for reader in readers if plain(reader.name) == plain(code)]
    return min(alike, key=lambda reader: reader.name.casefold() != code.casefold(), default=None)


def sync(*paths: Path) -> None:
    """Of files, or of folders, whose new entries a power cut could otherwise undo."""
    for path in paths:
        is_folder = path.is_dir()
        # Windows and some network file systems cannot sync a folder, and see to its entries themselves.
        with suppress(OSError) if is_folder else nullcontext():
            descriptor = os.open(path, os.O_RDONLY if is_folder else os.O_RDWR)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def _read(path: Path, study: ReaderStudy) -> Reader | None:
    reader = None
    for number, line in enumerate(path.read_bytes().split(b"\n")[:-1], 1):
        try:
            entry = json.loads(line)
            if reader is None:
                check_format(path, entry)
                if entry["study"] != study.identity:
                    raise DprimeError(f"{path} answers other images than those that {study.folder}/record.json lists.")
                reader = Reader(path, entry["reader"], [Showing(*each) for each in entry["order"]])
            elif entry.get("trial", len(reader.answers)) != len(reader.answers) or reader.finished:
                raise ValueError
            else:
                reader._take(entry)
        except DprimeError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError):
            raise DprimeError(
                f"{path}: line {number} is damaged or out of turn. Restore the file from a copy."
            ) from None
        reader.size += len(line) + 1
    return reader
