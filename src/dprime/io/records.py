"""The version of what jobs store, and the JSON record that describes each trained model."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from pydantic_core import to_jsonable_python

from dprime.errors import DprimeError

FORMAT_VERSION = 1
Settings = dict[str, Any]


class DamagedError(DprimeError):
    """Something stored that is no longer as it was written."""

    def __init__(self, path: Path | str, fault: str) -> None:
        super().__init__(f"{path} {fault}. Delete it and run again.")
        self.path, self.fault = Path(path), fault


def check_format(path: Path | str, record: Mapping[str, Any]) -> None:
    if "format_version" not in record:
        raise DamagedError(path, "was not written to its end")
    if record["format_version"] > FORMAT_VERSION:
        raise DprimeError(
            f"{path} has format version {record['format_version']}, and this dprime reads up to "
            f"{FORMAT_VERSION}. Upgrade dprime."
        )


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` when it is whole, and never before."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}.draft")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, record: Mapping[str, Any]) -> None:
    with replacing(path) as file:
        file.write(
            json.dumps({"format_version": FORMAT_VERSION, **record}, indent=1, default=to_jsonable_python).encode()
        )


def write_record(folder: Path | str, record: Mapping[str, Any]) -> None:
    write_json(Path(folder, "record.json"), record)


def read_record(folder: Path | str) -> dict[str, Any]:
    record = json.loads(Path(folder, "record.json").read_bytes())
    check_format(folder, record)
    return record


def within_results(folder: Path) -> str:
    """A step's folder as tables name it, from the results' folder. A draft is given the name that it will have."""
    return "/".join(folder.with_suffix("").parts[-3:])
