"""What the benchmarks of whole runs share."""

import resource
import subprocess
import sys
from pathlib import Path

import pandas as pd
import yaml


def dprime(command, folder, settings):
    """Run it in a folder, with these settings. Gives what it printed, and the core-seconds that it took."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "dprime.yaml").write_text(yaml.safe_dump(settings))
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    program = Path(sys.executable).with_name("dprime")
    done = subprocess.run([program, command], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        sys.exit(done.stdout[-5000:])
    return done.stdout, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def table(folder, name, preset="quick"):
    return pd.read_csv(Path(folder, "results", preset, "tables", f"{name}.csv"))
