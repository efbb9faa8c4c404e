"""A lock that ends with its holder, however that dies."""

import errno
import os
import re
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from filelock import BaseFileLock, FileLock, Timeout

# Some cluster file systems lock only within a node, or not at all.
# So a holder also signs a note, and keeps its date fresh.
PULSE_SECONDS = 15
SILENT_SECONDS = 90
NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.EINVAL, 524)  # the last is Linux's own ENOTSUPP


@contextmanager
def locked(path: Path, when_held: Callable[[str], None]) -> Iterator[None]:
    """While another process holds the lock, call `when_held` with its description, which may raise, and wait."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock, note = file_lock(path), path.with_suffix(".holder")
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


def file_lock(path: Path) -> BaseFileLock:
    """The system's own lock. The library's stand-in for it would outlive a job that is killed on another node."""
    return FileLock(path, thread_local=False, fallback_to_soft=False)


def _acquire(lock: BaseFileLock, note: Path) -> str | None:
    """Take the lock, or say who has it."""
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return _read(note)[0] or "another process"
    except OSError as error:
        if error.errno not in NO_FLOCK:
            raise
        return _acquire_by_note(note)
    holder, silent = _read(note)
    if holder and not holder.endswith(f" on {socket.gethostname()}") and silent < SILENT_SECONDS:
        lock.release()
        return _last_heard(holder, silent)
    return None


def _acquire_by_note(note: Path) -> str | None:
    """On a file system without locks, the lock goes to whoever creates the note."""
    holder, silent = _read(note)
    here = re.fullmatch(rf"process (\d+) on {re.escape(socket.gethostname())}", holder)
    if not psutil.pid_exists(int(here[1])) if here else silent >= SILENT_SECONDS:
        note.unlink(missing_ok=True)
    try:
        note.touch(exist_ok=False)
    except FileExistsError:
        return holder if here else _last_heard(holder or "another process", silent)
    return None


def _read(note: Path) -> tuple[str, float]:
    """Who signed it, and how many seconds ago its date was last set."""
    try:
        return note.read_text(encoding="utf-8"), time.time() - note.stat().st_mtime
    except FileNotFoundError:
        return "", 0


def _last_heard(holder: str, silent: float) -> str:
    return f"{holder}, last heard from {silent:.0f} s ago; after {SILENT_SECONDS} s it counts as dead"
