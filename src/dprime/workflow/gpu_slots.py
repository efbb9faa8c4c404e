"""Slots on GPUs. Snakemake gives a local job no GPU, so jobs share them out by file locks, which a kill releases."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import BaseFileLock, Timeout

from dprime.core.digest import digest
from dprime.errors import DprimeError
from dprime.io.locks import NO_FLOCK, file_lock


class Gpu(NamedTuple):
    name: str  # as CUDA_VISIBLE_DEVICES has it
    uuid: str  # the same for every process


def visible_gpus() -> list[Gpu]:
    """The GPUs that CUDA_VISIBLE_DEVICES allows. Asking CUDA itself would fix that set for the rest of the process."""
    query = ["nvidia-smi", "--query-gpu=index,uuid", "--format=csv,noheader"]
    try:
        lines = subprocess.run(query, capture_output=True, text=True, check=True, timeout=60).stdout.splitlines()
    except (OSError, subprocess.SubprocessError):
        lines = []
    uuids = dict(line.split(", ") for line in lines if line.count(", ") == 1)
    gpus = []
    for name in os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(uuids.values())).replace(" ", "").split(","):
        if not (name.isdigit() or name.startswith(("GPU-", "MIG-"))):
            break  # as CUDA does, at "-1" or the like
        matches = [uuid for index, uuid in uuids.items() if name == index or uuid.startswith(name)]
        gpus.append(Gpu(name, matches[0] if matches else name))
    return gpus


@contextmanager
def gpu_slot(jobs_per_gpu: int, when_waiting: Callable[[], None]) -> Iterator[Gpu | None]:
    """Wait for a GPU that has fewer than `jobs_per_gpu` jobs, and hold a slot on it. None if there is no GPU."""
    if not (gpus := visible_gpus()):
        yield None
        return
    while not (taken := _take_a_slot(gpus, jobs_per_gpu)):
        when_waiting()
        time.sleep(0.5)
    gpu, lock = taken
    try:
        yield gpu
    finally:
        lock.release()


def _take_a_slot(gpus: list[Gpu], jobs_per_gpu: int) -> tuple[Gpu, BaseFileLock] | None:
    """Every GPU's first slot is tried before any one's second, so that jobs spread over the GPUs."""
    folder = Path(tempfile.gettempdir(), f"dprime-gpus-{digest(str(Path.home()))}")
    folder.mkdir(mode=0o700, exist_ok=True)
    try:
        for slot in range(jobs_per_gpu):
            for gpu in gpus:
                lock = file_lock(folder / f"{digest(gpu.uuid)}.{slot}")
                with suppress(Timeout):
                    lock.acquire(blocking=False)
                    return gpu, lock
    except OSError as error:
        if error.errno not in NO_FLOCK:
            raise
        raise DprimeError(
            f"Jobs share out GPUs by file locks, which {folder.parent} does not have. Set TMPDIR to a folder on a "
            "local disk."
        ) from None
    return None
