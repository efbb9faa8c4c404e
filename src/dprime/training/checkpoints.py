"""Checkpoints of the trainings within one step. Whoever runs the step opens them, and `fit` finds them here."""

import os
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from dprime.io.records import FORMAT_VERSION, check_format, replacing

MOST_OVERHEAD = 0.02  # the share of the time that saving may take


class Checkpoints:
    """A step that starts again calls `fit` in the same order, so the nth call has the nth file."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.interval = float(os.environ.get("DPRIME_CHECKPOINT_SECONDS", 30))
        self._number, self._start, self._earlier = 0, time.monotonic(), 0.0
        self._due = self._start + self.interval

    @property
    def seconds(self) -> float:
        """Spent on the step, with what was kept of earlier attempts."""
        return self._earlier + time.monotonic() - self._start

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    @property
    def _path(self) -> Path:
        return self.folder / f"{self._number}.pt"

    def next_training(self) -> dict[str, Any] | None:
        """Move on to the step's next training, and give its last state, if any."""
        import torch  # not above: jobs that only draw or tabulate open checkpoints too

        self._number += 1
        if not self._path.exists():
            return None
        if not _is_whole(self._path):
            print(f"{self._path} is corrupt, so this training and those after it start again")
            for path in self.folder.glob("*.pt"):
                if int(path.stem) >= self._number:
                    path.unlink()
            return None
        state = torch.load(self._path, map_location="cpu", weights_only=True)
        check_format(self._path, state)
        self._earlier = state["seconds"]
        return state

    def save(self, state: dict[str, Any]) -> None:
        import torch

        start = time.monotonic()
        with replacing(self._path) as file:
            torch.save({"format_version": FORMAT_VERSION, "seconds": self.seconds, **state}, file)
        self._due = start + max(self.interval, (time.monotonic() - start) / MOST_OVERHEAD)


CURRENT: ContextVar[Checkpoints | None] = ContextVar("checkpoints", default=None)


@contextmanager
def checkpointing(checkpoints: Checkpoints | None) -> Iterator[None]:
    token = CURRENT.set(checkpoints)
    try:
        yield
    finally:
        CURRENT.reset(token)


def _is_whole(path: Path) -> bool:
    """torch writes a zip file with checksums, and does not test them."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except zipfile.BadZipFile:
        return False
