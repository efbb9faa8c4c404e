"""What the benchmarks of whole runs share."""

import resource
import subprocess
import sys
from pathlib import Path

import pandas as pd
import yaml

DPRIME = [sys.executable, "-c", "from dprime.cli.app import main; main()"]
AVX2 = {"ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2"}  # which hold torch to an ordinary processor


def dprime(command, folder, settings):
    """Run it in a folder, with these settings. Gives what it printed, and the core-seconds that it took."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "dprime.yaml").write_text(yaml.safe_dump(settings))
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run([*DPRIME, command], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        sys.exit(done.stdout[-5000:])
    return done.stdout, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def table(folder, name, preset="quick"):
    return pd.read_csv(Path(folder, "results", preset, "tables", f"{name}.csv"))
