"""Finished steps. They are kept outside Snakemake's outputs, which it deletes when a job fails or reruns.

A step's folder counts only once a seal lies beside it. The seal lists its files, and what it was computed from.
"""

import json
import shutil
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from dprime.core.digest import digest
from dprime.io.records import DamagedError, Settings, check_format, write_json


def read_seal(folder: Path) -> Settings | None:
    try:
        seal = json.loads(folder.with_suffix(".json").read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    check_format(folder, seal)
    return seal


def seal(folder: Path, **facts: object) -> None:
    files = {file.relative_to(folder).as_posix(): [file.stat().st_size, _checksum(file)] for file in files_in(folder)}
    write_json(folder.with_suffix(".json"), {"content": digest(files), **facts, "files": files})


def discard(folder: Path) -> None:
    folder.with_suffix(".json").unlink(missing_ok=True)  # first: without its seal, the rest is never read
    shutil.rmtree(folder, ignore_errors=True)


def whole_seal(folder: Path) -> Settings | None:
    """The seal, if all the files that it lists are there, at their sizes."""
    found = read_seal(folder)
    try:
        if found and all((folder / name).stat().st_size == size for name, (size, _) in found["files"].items()):
            return found
    except FileNotFoundError:
        pass
    return None


def origin(inputs: Iterable[Settings]) -> str:
    """Of the seals of a step's inputs. On a GPU a step computed again may differ, and what used it must follow."""
    return digest([each["content"] for each in inputs])


def verified_seal(folder: Path) -> Settings:
    """For a step that is about to be read. Zarr's chunks have checksums of their own, tested as they are read."""
    found = whole_seal(folder)
    if found is None:
        raise DamagedError(folder, "is missing or incomplete")
    for name, (_, checksum) in found["files"].items():
        if "/c/" not in name and _checksum(folder / name) != checksum:
            raise DamagedError(folder, f"has a corrupt file, {name}")
    return found


def files_in(path: Path) -> Iterator[Path]:
    return (file for file in (path, *sorted(path.rglob("*"))) if file.is_file())


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum
