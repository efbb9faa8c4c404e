"""A job's output goes to its log, and its progress and any error to the terminal too."""

import errno
import gc
import logging
import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dprime.core.progress import logger
from dprime.errors import DprimeError
from dprime.io.records import DamagedError
from dprime.workflow.layout import STAGES, draft_of


@contextmanager
def logged(log: str, title: str) -> Iterator[None]:
    terminal = os.fdopen(os.dup(2), "w", buffering=1)
    logger.setLevel(logging.DEBUG)
    logging.raiseExceptions = False  # of a log on a full disk
    for destination, level in ((terminal, logging.INFO), (sys.stderr, logging.DEBUG)):
        handler = logging.StreamHandler(destination)
        handler.setLevel(level)
        handler.setFormatter(logging.Formatter("  {title}: {message}", style="{", defaults={"title": title}))
        logger.addHandler(handler)
    # Importing torch makes objects by the million, and collecting among them slows a short job.
    gc.set_threshold(200_000)
    # Snakemake holds the numerical libraries to a job's threads, and does not know of this one.
    os.environ.setdefault("ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS", os.environ.get("OMP_NUM_THREADS", "1"))
    try:
        with Path(log).open("w") as file:
            os.dup2(file.fileno(), 1)
            os.dup2(file.fileno(), 2)
        sys.stdout = sys.stderr  # one line-buffered stream keeps the log in order
        yield
    except Exception as error:
        print(f"Error in {title}: {_cause(error, log)}", file=terminal)
        with suppress(OSError):
            traceback.print_exc()
        raise SystemExit(1) from None
    gc.freeze()


def _cause(error: Exception, log: str) -> str:
    if isinstance(error, DamagedError) and error.path.parent.name in STAGES and error.path.parent.parent.name == "work":
        with suppress(OSError):  # Snakemake makes again what is missing
            error.path.replace(draft_of(error.path))
        return f"{error.path} {error.fault}. Run again, and it will be computed afresh."
    # torch and NumPy report a failed write in words of their own.
    is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    if is_full or re.search(r"unexpected pos \d+|file write failed|\d+ requested and \d+ written", str(error)):
        return "The disk is full. Free some space and run again: finished steps and checkpoints are kept."
    return str(error) if isinstance(error, DprimeError | OSError) else f"{error!r} (traceback in {log})"
