"""Run one job: its output goes to its log, and progress and errors to the terminal too."""

import gc
import json
import logging
import os
import sys
import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name

from dprime.errors import DprimeError
from dprime.formats import Settings
from dprime.provenance import hardware


def run_steps(steps: Sequence[Settings], *, output: str, log: str, title: str) -> None:
    """Call each step's function, with its settings, its inputs and a folder of its own."""
    work = Path(output).parents[1]
    with logged(log, title) as progress:
        for number, step in enumerate(steps, 1):
            print(f"== {step['name']}")
            progress["part"] = f"part {number} of {len(steps)}, " * (len(steps) > 1)
            inputs = {
                key: [work / each for each in path] if isinstance(path, list) else work / path
                for key, path in step["inputs"].items()
            }
            folder = Path(output, step["name"])
            folder.mkdir(parents=True)
            resolve_name(step["function"])(step["settings"], folder, **inputs)


@contextmanager
def logged(log: str, title: str) -> Iterator[dict[str, str]]:
    """Also leaves the job's time and hardware beside its log. Yields the fields of a progress line."""
    start = time.monotonic()
    terminal = os.fdopen(os.dup(2), "w", buffering=1)
    with Path(log).open("w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    sys.stdout = sys.stderr  # one line-buffered stream keeps the log in order
    fields = {"title": title, "part": ""}
    progress = logging.getLogger("dprime.progress")
    progress.setLevel(logging.INFO)
    for destination in (terminal, sys.stderr):
        handler = logging.StreamHandler(destination)
        handler.setFormatter(logging.Formatter("  {title}: {part}{message}", style="{", defaults=fields))
        progress.addHandler(handler)
    # Importing torch makes objects by the million, and collecting among them slows a short job.
    gc.set_threshold(200_000)
    try:
        yield fields
    except Exception as error:
        traceback.print_exc()
        cause = str(error) if isinstance(error, DprimeError | OSError) else f"{error!r} (traceback in {log})"
        print(f"Error in {title}: {cause}", file=terminal)
        raise SystemExit(1) from None
    usage = {"seconds": time.monotonic() - start, "hardware": hardware()}
    Path(log).with_suffix(".json").write_text(json.dumps(usage), encoding="utf-8")
    gc.freeze()
