"""The files that earlier runs wrote and that nothing uses now. A file that dprime did not write is never among them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dprime.io.manifest import MANIFEST, read_manifest
from dprime.io.records import DamagedError
from dprime.workflow.layout import STAGES
from dprime.workflow.shown import withdrawn_files

NAME = r"[a-z0-9_-]+-[0-9a-f]{10}"  # of a step
STORE_FILES = r"(.*/)?(zarr\.json|c(/\d+)+)"
CHECKPOINT_FILES = r"\w+\.inputs|\d+\.pt|\w+\.\d+\.draft"
# Where jobs leave single files, and with which endings.
SMALL_FILES = {"work/locks": "lock|holder", "logs/*": "log"}


def shown_work(results: Path) -> set[str] | None:
    """The steps behind the tables, figures and report on show. None if an older release left no list."""
    stamps = [json.loads(path.read_bytes()) for path in results.glob("work/shown/*/*.json")]
    if any("work" not in stamp for stamp in stamps):
        return None
    return {name for stamp in stamps for name in stamp["work"]}


def unused_files(results: Path, in_force: set[str]) -> dict[Path, list[Path]]:
    """Each unused step's folder, or other place, with the files to delete there."""
    if (shown := shown_work(results)) is None:
        return {}

    def is_unused(name: str) -> bool:
        return bool(re.fullmatch(NAME, name)) and name not in in_force and name not in shown

    found = {}
    for folder in sorted(folder for stage in STAGES for folder in results.glob(f"work/{stage}/*")):
        if folder.is_dir() and is_unused(folder.stem) and folder.suffix in ("", ".zarr", ".draft"):
            try:
                found[folder] = list(_files(folder, {*read_manifest(folder).files, MANIFEST, ".snakemake_timestamp"}))
            except DamagedError:  # it was stopped midway, and only its images take much room
                found[folder] = list(_files(folder, STORE_FILES))
    for folder in sorted(results.glob("work/checkpoints/*")):
        if is_unused(folder.name):
            found[folder] = list(_files(folder, CHECKPOINT_FILES))
    for pattern, endings in SMALL_FILES.items():
        for folder in sorted(results.glob(pattern)):
            found[folder] = [file for file in _files(folder, rf"{NAME}\.({endings})") if is_unused(file.stem)]
    previous = results / "work/previous"
    found[previous] = list(_files(previous, {*withdrawn_files(results), "withdrawn.json"}))
    return {place: files for place, files in found.items() if files}


def delete(unused: dict[Path, list[Path]]) -> None:
    """The files, and the folders that they leave empty."""
    for place, files in unused.items():
        for file in files:
            file.unlink(missing_ok=True)
        folders = {folder for file in files for folder in file.parents if folder.is_relative_to(place)}
        for folder in sorted(folders, reverse=True):
            with suppress(OSError):  # it holds something else
                folder.rmdir()


def size_of(files: list[Path]) -> int:
    return sum(file.stat().st_size for file in files)


def _files(folder: Path, ours: set[str] | str) -> Iterator[Path]:
    """Those whose path within `folder` is among `ours`, or matches it. Links are not followed."""
    for file in () if folder.is_symlink() else sorted(folder.rglob("*")):
        name = file.relative_to(folder).as_posix()
        if (
            file.is_file()
            and not file.is_symlink()
            and (name in ours if isinstance(ours, set) else re.fullmatch(ours, name))
        ):
            yield file
