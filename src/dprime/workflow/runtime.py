"""Compute one step: with a lock on it, a slot on a GPU, and checkpoints that outlast a kill."""

import os
import resource
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from dprime.core.digest import digest
from dprime.core.progress import logger
from dprime.errors import DprimeError
from dprime.io.locks import locked
from dprime.io.manifest import verified, write_manifest
from dprime.paths import PACKAGE
from dprime.report.provenance import hardware
from dprime.training.checkpoints import Checkpoints, checkpointing
from dprime.workflow.fingerprint import fingerprint
from dprime.workflow.gpu_slots import gpu_slot
from dprime.workflow.layout import draft_of, is_written
from dprime.workflow.logs import logged


@dataclass(frozen=True)
class Job:
    """All that a rule's script must know of its step."""

    title: str
    function: str  # module:function, which is called with a folder to write, and the settings and inputs by name
    settings: dict[str, Any]
    folder: str
    modules: list[str]  # where its code starts
    code: str  # the fingerprint of that code
    planned_at: float
    same_on_any_cores: bool
    on_gpu: bool
    jobs_per_gpu: int


Inputs = Mapping[str, Path | list[Path] | None]  # the folders of other steps, by their role. Not every job has each


def run_step(snakemake: Any, **inputs: Path | list[Path] | None) -> None:
    """What a rule's script calls."""
    job: Job = snakemake.params.job
    if not job.on_gpu:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    with logged(snakemake.log[0], job.title):
        compute(job, inputs)


def folders(outputs: Sequence[str]) -> list[Path]:
    """Of the steps that wrote these outputs. A restorer's outputs are its files."""
    return list(dict.fromkeys(path if path.is_dir() else path.parent for path in map(Path, outputs)))


def one_folder(outputs: Sequence[str]) -> Path | None:
    return next(iter(folders(outputs)), None)


def compute(job: Job, inputs: Inputs) -> None:
    """Write the job's folder, whole or not at all."""
    inputs = {role: paths for role, paths in inputs.items() if paths}
    folder, say_once = Path(job.folder), cache(logger.info)
    lock = folder.parents[1] / "locks" / f"{folder.stem}.lock"
    with locked(lock, lambda holder: say_once(f"waiting for {holder.partition(',')[0]}, which has this step")):
        # Snakemake clears a job's outputs before it starts, so these are from a job that outlived a killed run.
        if is_written(job.folder):
            return
        _check_code(job)
        saved = _checkpoint_folder(job, _check_inputs(inputs))
        with _on_a_gpu(job.jobs_per_gpu) if job.on_gpu else nullcontext():
            _write(job, inputs, saved)
        shutil.rmtree(saved)


def _check_code(job: Job) -> None:
    is_touched = any(file.stat().st_mtime > job.planned_at for file in PACKAGE.rglob("*.py"))
    if is_touched and fingerprint(job.modules) != job.code:
        raise DprimeError("Its code has changed since the run began. Run again.")


def _check_inputs(inputs: Inputs) -> str:
    """Refuse any that is not as it was written. Gives a hash of them all."""
    paths = [path for each in inputs.values() if each for path in (each if isinstance(each, list) else [each])]
    return digest([verified(path).files for path in paths])


def _checkpoint_folder(job: Job, origin: str) -> Path:
    """Without any checkpoints from other inputs. On a GPU, a step that is computed again may come out otherwise."""
    folder = Path(job.folder).parents[1] / "checkpoints" / Path(job.folder).stem
    if not (marker := folder / f"{origin}.inputs").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        marker.touch()
    return folder


def _write(job: Job, inputs: Inputs, saved: Path) -> None:
    draft = draft_of(folder := Path(job.folder))
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    function = resolve_name(job.function)  # first: importing is not part of the step's time
    cores = resolve_name("dprime.core.devices:a_core_to_an_item") if job.same_on_any_cores else nullcontext
    checkpoints = Checkpoints(saved)
    try:
        with checkpointing(checkpoints), cores():
            function(draft, **job.settings, **inputs)
        write_manifest(draft, seconds=checkpoints.seconds, peak_mb=_peak_mb(), hardware=hardware())
        if folder.exists():  # Snakemake makes the folder of an output that is a file
            for file in list(draft.iterdir()):
                file.replace(folder / file.name)
        else:
            draft.replace(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _peak_mb() -> int:
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit / 1e6)


@contextmanager
def _on_a_gpu(jobs_per_gpu: int) -> Iterator[None]:
    """Hold a slot on a GPU, and show torch that GPU alone."""
    say_once = cache(logger.info)
    with gpu_slot(jobs_per_gpu, lambda: say_once("waiting for a GPU")) as gpu:
        if gpu:
            os.environ.setdefault("CUDA_DEVICE_ORDER", "PCI_BUS_ID")  # as nvidia-smi counts them
            os.environ["CUDA_VISIBLE_DEVICES"] = gpu.name
            print(f"GPU {gpu.name}")
        from dprime.core.devices import gpu_problem

        # A CPU would draw other images than the step's name stands for.
        if cause := gpu_problem():
            raise DprimeError(f"It is to run on a GPU, but torch {cause}. To use CPUs, give --config device=cpu.")
        yield
