"""The kind of device that a run computes on. A GPU draws other images than a CPU, so the kind is part of each key."""

import subprocess
import sys
from functools import cache
from pathlib import Path

from dprime.core.progress import logger
from dprime.workflow.config.schema import Config
from dprime.workflow.gpu_slots import visible_gpus

VARIABLE = "DPRIME_DEVICE"  # by which a run tells its jobs on a cluster, which read the settings again
PROBE = "from dprime.core.devices import gpu_problem; print(gpu_problem() or '')"


def with_device(config: Config, device: str) -> Config:
    """The settings with `device` in the place of `auto`."""
    return config.model_copy(update={"device": device}) if config.device == "auto" else config


@cache
def local_device() -> str:
    """`gpu` if this machine has one that torch can use. Another process asks torch, which planning never imports."""
    if not visible_gpus():
        return "cpu"
    probe = subprocess.run([sys.executable, "-c", PROBE], capture_output=True, text=True, check=False)
    if problem := "cannot be imported" if probe.returncode else probe.stdout.strip():
        logger.warning(f"This machine has a GPU, but torch {problem}. The CPU is used.")
        return "cpu"
    return "gpu"


def last_device(work: Path) -> str | None:
    """That of the last run in this folder, which may have been on other machines."""
    record = work / "device.txt"
    return record.read_text().strip() if record.exists() else None


def record_device(work: Path, device: str) -> None:
    if (last := last_device(work)) not in (None, device):
        print(
            f"The last run here computed on a {str(last).upper()}, and this one uses a {device.upper()}, which draws "
            f"other images. So it cannot use that work. To go on with that, stop and give --config device={last}.",
            file=sys.stderr,
        )
    (work / "device.txt").write_text(device)
