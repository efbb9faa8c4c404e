"""A lock that ends with its holder, however that dies."""

import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

# Some cluster file systems lock only within a node. So a holder also signs a note, and keeps its date fresh.
PULSE_SECONDS = 15
SILENT_SECONDS = 90


@contextmanager
def locked(path: Path, when_held: Callable[[str], None]) -> Iterator[None]:
    """While another process holds the lock, call `when_held` with its description, which may raise, and wait."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock, note = FileLock(path, thread_local=False), path.with_suffix(".holder")
    while holder := _acquire(lock, note):
        when_held(holder)
        time.sleep(1)
    done = threading.Event()

    def pulse() -> None:
        while not done.wait(PULSE_SECONDS):
            with suppress(OSError):
                os.utime(note)

    try:
        note.write_text(f"process {os.getpid()} on {socket.gethostname()}", encoding="utf-8")
        threading.Thread(target=pulse, daemon=True).start()
        yield
    finally:
        done.set()
        note.unlink(missing_ok=True)
        lock.release()


def _acquire(lock: FileLock, note: Path) -> str | None:
    """Take the lock, or say who has it."""
    with suppress(Timeout):
        lock.acquire(blocking=False)
    try:
        holder, silent = note.read_text(encoding="utf-8"), time.time() - note.stat().st_mtime
    except FileNotFoundError:
        holder, silent = "", 0
    if not lock.is_locked:
        return holder or "another process"
    if holder and not holder.endswith(f" on {socket.gethostname()}") and silent < SILENT_SECONDS:
        lock.release()
        return f"{holder}, last heard from {silent:.0f} s ago; after {SILENT_SECONDS} s it counts as dead"
    return None
