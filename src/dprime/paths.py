"""Where the workflow's files are, and whether results can be written."""

import os
from pathlib import Path

from dprime.errors import DprimeError

PACKAGE = Path(__file__).parent
_CHECKOUT = PACKAGE.parents[1]
# An editable install holds a stale copy of the workflow, so a checkout's own comes first.
PIPELINE = _CHECKOUT if (_CHECKOUT / "Snakefile").is_file() and PACKAGE.parent.name == "src" else PACKAGE / "pipeline"


def nearest_folder(path: Path) -> Path:
    """`path`, or the nearest folder above it that exists."""
    return next(each for each in (path.absolute(), *path.absolute().parents) if each.exists())


def check_writable(path: Path) -> None:
    if not os.access(folder := nearest_folder(path), os.W_OK):
        raise DprimeError(f"The folder {folder} is read-only, so a run cannot write there.")
