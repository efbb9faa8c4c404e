"""What a result was computed with."""

import json
import platform
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from dprime.paths import PIPELINE

PACKAGES = ("dprime", "torch", "numpy", "scipy", "pandas", "zarr", "snakemake", "seaborn")


def hardware() -> str:
    """The GPU, if this process has used one, and else the processor."""
    torch, devices = sys.modules.get("torch"), sys.modules.get("dprime.core.devices")
    if torch and devices and torch.cuda.is_initialized() and not devices.gpu_problem():
        return torch.cuda.get_device_name()
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return f"{model[1] if model else platform.machine()} (CPU)"


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: metadata.version(name) for name in PACKAGES}


def commit() -> str:
    if (PIPELINE / ".git").exists() and shutil.which("git"):
        command = ["git", "-C", str(PIPELINE), "describe", "--always", "--dirty", "--abbrev=12"]
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip() or "unknown"
    origin = json.loads(metadata.distribution("dprime").read_text("direct_url.json") or "{}")
    return origin.get("vcs_info", {}).get("commit_id", "unknown (not installed from git)")
