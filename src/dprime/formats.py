"""The version of what jobs store, and the JSON record that describes each trained model."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dprime.errors import DprimeError

FORMAT_VERSION = 1
Settings = dict[str, Any]


def check_format(path: Path | str, record: Mapping[str, Any]) -> None:
    if "format_version" not in record:
        raise DprimeError(f"{path} was not written to its end. Delete it and run again.")
    if record["format_version"] > FORMAT_VERSION:
        raise DprimeError(
            f"{path} has format version {record['format_version']}, and this dprime reads up to "
            f"{FORMAT_VERSION}. Upgrade dprime."
        )


def write_record(folder: Path | str, record: Mapping[str, Any]) -> None:
    text = json.dumps({"format_version": FORMAT_VERSION, **record}, indent=1)
    Path(folder, "record.json").write_text(text, encoding="utf-8")


def read_record(folder: Path | str) -> dict[str, Any]:
    record = json.loads(Path(folder, "record.json").read_bytes())
    check_format(folder, record)
    return record
