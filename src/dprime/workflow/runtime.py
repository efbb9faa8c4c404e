"""Run one job: its output goes to its log, and progress and errors to the terminal too."""

import errno
import gc
import logging
import os
import re
import shutil
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cache, partial
from pathlib import Path
from pkgutil import resolve_name

from dprime.core.progress import logger
from dprime.errors import DprimeError
from dprime.io.locks import locked
from dprime.io.records import DamagedError, Settings, write_json
from dprime.paths import PACKAGE
from dprime.report.provenance import hardware
from dprime.training.checkpoints import Checkpoints, checkpointing
from dprime.workflow.fingerprint import fingerprint
from dprime.workflow.gpu_slots import Seat
from dprime.workflow.kept import discard, origin, read_seal, seal, verified_seal, whole_seal
from dprime.workflow.orders import Orders


def run_steps(
    steps: Sequence[Settings], *, receipt: str, log: str, title: str, rule: str = "", uses_gpu: bool = False
) -> None:
    """Compute those of `steps` that are not finished. The `receipt` then tells Snakemake that all are."""
    if not uses_gpu:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    job = Job(Path(receipt).parents[2], forced=Orders.read().forces(rule, receipt), uses_gpu=uses_gpu)
    with logged(log, title) as progress:
        seals = {}
        for number, step in enumerate(steps, 1):
            progress["part"] = f"part {number} of {len(steps)}, " * (len(steps) > 1)
            seals[step["name"]] = job.finish(step)
        usage = {
            "seconds": sum(each["seconds"] for each in seals.values()),
            "hardware": ", ".join(sorted({each["hardware"] for each in seals.values()})),
        }
        write_json(Path(log).with_suffix(".json"), usage)
        write_json(Path(receipt), {"steps": {name: each["content"] for name, each in seals.items()}})


class Job:
    def __init__(self, work: Path, *, forced: bool = False, uses_gpu: bool = False) -> None:
        self.work, self.forced, self.uses_gpu = work, forced, uses_gpu
        self.orders = Orders.read()
        self.seat = Seat()
        self.verified_seal = cache(verified_seal)
        self.say = cache(logger.info)  # each thing once

    def finish(self, step: Settings) -> Settings:
        """The step's seal. A job that outlived a killed run may be computing it still, and is waited for."""
        folder, lock = self.work / step["folder"], self.work / "locks" / f"{step['name']}.lock"
        with locked(lock, lambda holder: self.say(f"waiting for {holder.partition(',')[0]}, which has this step")):
            inputs = [self.verified_seal(self.work / path) for path in step["upstream"]]
            facts = {"origin": origin(inputs), "run": self.orders.started}
            if (found := whole_seal(folder)) and self._counts(found, facts):
                print(f"== {step['name']}: kept from before")
                return found
            print(f"== {step['name']}")
            self._check_code(step)
            checkpoints = self._checkpoints(step, facts)
            self.on_device(partial(self._compute, step, folder, checkpoints, facts), whole=step["whole_gpu"])
            shutil.rmtree(checkpoints)
            return self.verified_seal(folder)

    def _counts(self, earlier: Settings, facts: Settings) -> bool:
        """A forced job keeps only what its own run made, in an attempt before this one."""
        return earlier["origin"] == facts["origin"] and (not self.forced or earlier["run"] == facts["run"])

    def _check_code(self, step: Settings) -> None:
        is_touched = any(file.stat().st_mtime > self.orders.started for file in PACKAGE.rglob("*.py"))
        if is_touched and fingerprint(step["modules"]) != step["code"]:
            raise DprimeError("Its code has changed since the run began. Run again.")

    def _checkpoints(self, step: Settings, facts: Settings) -> Path:
        folder = self.work / "checkpoints" / step["name"]
        if not ((earlier := read_seal(folder / "facts")) and self._counts(earlier, facts)):
            shutil.rmtree(folder, ignore_errors=True)
            write_json(folder / "facts.json", facts)
        return folder

    def _compute(self, step: Settings, folder: Path, saved: Path, facts: Settings) -> None:
        inputs = {
            key: [self.work / each for each in path] if isinstance(path, list) else self.work / path
            for key, path in step["inputs"].items()
        }
        discard(folder)
        folder.mkdir(parents=True)
        function = resolve_name(step["function"])  # first: importing is not part of the step's time
        checkpoints = Checkpoints(saved)
        try:
            cores = resolve_name("dprime.core.devices:a_core_to_an_item") if step["same_on_any_cores"] else nullcontext
            with checkpointing(checkpoints), cores():
                function(step["settings"], folder, **inputs)
            seal(folder, **facts, seconds=checkpoints.seconds, hardware=hardware())
        except BaseException:
            discard(folder)
            raise

    def on_device(self, compute: Callable[[], None], *, whole: bool) -> None:
        """A step that outgrows its share of a card goes on from its checkpoint, with the card to itself."""
        whole = whole or self.orders.on_cluster
        if self.uses_gpu and (self.seat.card is None or (whole and self.seat.share)):
            self._sit(whole=whole)
        try:
            return compute()
        except (RuntimeError, DprimeError) as error:
            if not (self.uses_gpu and self.seat.share and "out of memory" in str(error)):
                raise
        logger.info("it needs more than its share of the GPU, and goes on when it can have all")
        gc.collect()
        sys.modules["torch"].cuda.empty_cache()
        self._sit(whole=True)
        return compute()

    def _sit(self, *, whole: bool) -> None:
        if card := self.seat.take(whole=whole, when_waiting=lambda: self.say("waiting for a GPU")):
            # The order of nvidia-smi, by which the cards were counted.
            os.environ.setdefault("CUDA_DEVICE_ORDER", "PCI_BUS_ID")
            os.environ["CUDA_VISIBLE_DEVICES"] = card.name
            import torch

            from dprime.core.devices import gpu_problem

            if not (cause := gpu_problem()):
                print(f"GPU {card.name}, {self.seat.share or 1:.0%} of its memory")
                torch.cuda.set_per_process_memory_fraction(self.seat.share or 1.0)
                return
            logger.warning(f"it was given GPU {card.name}, but torch {torch.__version__} {cause}. It runs on the CPU.")
            self.seat.leave()
        self.uses_gpu = False


@contextmanager
def logged(log: str, title: str) -> Iterator[dict[str, str]]:
    """Yields the fields of a progress line."""
    terminal = os.fdopen(os.dup(2), "w", buffering=1)
    fields = {"title": title, "part": ""}
    logger.setLevel(logging.INFO)
    logging.raiseExceptions = False  # of a log on a full disk
    for destination in (terminal, sys.stderr):
        handler = logging.StreamHandler(destination)
        handler.setFormatter(logging.Formatter("  {title}: {part}{message}", style="{", defaults=fields))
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
        yield fields
    except Exception as error:
        print(f"Error in {title}: {_cause(error, log)}", file=terminal)
        with suppress(OSError):
            traceback.print_exc()
        raise SystemExit(1) from None
    gc.freeze()


def _cause(error: Exception, log: str) -> str:
    if isinstance(error, DamagedError) and error.path.parent.parent.name == "steps":
        with suppress(OSError):
            error.path.with_suffix(".json").unlink(missing_ok=True)
        return f"{error.path} {error.fault}. Run again, and it will be computed afresh."
    # torch and NumPy report a failed write in words of their own.
    is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    if is_full or re.search(r"unexpected pos \d+|file write failed|\d+ requested and \d+ written", str(error)):
        return "The disk is full. Free some space and run again: finished steps and checkpoints are kept."
    return str(error) if isinstance(error, DprimeError | OSError) else f"{error!r} (traceback in {log})"
