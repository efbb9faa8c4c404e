"""The tables, figures and report that users see are only ever those of the settings in force."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from dprime.io.records import write_json


def withdraw(stamp: Path, files: Mapping[str, str], work: Sequence[str]) -> None:
    """Move to `work/previous` what the last stamp of this part listed, unless `files` lists it with the same source.

    `work` names the steps behind `files`, which `dprime clean` then keeps.
    """
    results = stamp.parents[3]
    moved = withdrawn_files(results)
    for earlier in list(stamp.parent.glob("*.json")):
        listed = json.loads(earlier.read_bytes())["files"]
        for name in ["report.html", "provenance.json", *(name for name in listed if listed[name] != files.get(name))]:
            target = results / "work/previous" / name
            target.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):
                (results / name).replace(target)
                moved.append(name)
        write_json(results / "work/previous/withdrawn.json", {"files": sorted({*moved})})
        earlier.unlink()
    write_json(stamp, {"files": files, "work": work})


def withdrawn_files(results: Path) -> list[str]:
    """What has been moved to `work/previous`."""
    record = results / "work/previous/withdrawn.json"
    return json.loads(record.read_bytes())["files"] if record.exists() else []
