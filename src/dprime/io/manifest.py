"""Each step's list of its files, by which a job notices a damaged input, and of what the step took."""

import json
import zlib
from pathlib import Path
from typing import NamedTuple

from dprime.io.records import DamagedError, check_format, write_json

MANIFEST = "manifest.json"


class Manifest(NamedTuple):
    files: dict[str, list[int]]  # each one's size and checksum
    seconds: float
    peak_mb: int
    hardware: str


def write_manifest(folder: Path, *, seconds: float, peak_mb: int, hardware: str) -> None:
    paths = [path for path in sorted(folder.rglob("*")) if path.is_file() and path.name != MANIFEST]
    files = {path.relative_to(folder).as_posix(): _size_and_checksum(folder, path) for path in paths}
    write_json(folder / MANIFEST, Manifest(files, seconds, peak_mb, hardware)._asdict())


def read_manifest(folder: Path) -> Manifest:
    try:
        record = json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, ValueError):
        raise DamagedError(folder, f"has no whole {MANIFEST}") from None
    check_format(folder, record)
    return Manifest(*(record[field] for field in Manifest._fields))


def verified(folder: Path) -> Manifest:
    """The manifest of a step that is about to be read, once its files are seen to be as they were written."""
    manifest = read_manifest(folder)
    for name, written in manifest.files.items():
        if not (folder / name).is_file():
            raise DamagedError(folder, f"lacks its file {name}")
        if _size_and_checksum(folder, folder / name) != written:
            raise DamagedError(folder, f"has a corrupt file, {name}")
    return manifest


def _size_and_checksum(folder: Path, path: Path) -> list[int]:
    checksum = 0
    # Zarr's chunks, in the folders named c, have checksums of their own, which are tested as they are read.
    if "c" not in path.relative_to(folder).parts:
        with path.open("rb") as file:
            while block := file.read(2**20):
                checksum = zlib.crc32(block, checksum)
    return [path.stat().st_size, checksum]
