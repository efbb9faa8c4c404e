"""A whole run from nothing, and the share of it that is not spent in the stages. Takes the options of `dprime run`."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from dprime.io.manifest import read_manifest


def account(results, wall, cores):
    """A job has `threads` of the cores. Overhead is Snakemake, starting Python, imports, checksums and idle cores."""
    threads = json.loads((results / "provenance.json").read_bytes())["config"]["jobs"]["threads"]
    inside = Counter()
    jobs = {file.parent: read_manifest(file.parent) for file in results.glob("work/*/*/manifest.json")}
    for folder, manifest in jobs.items():
        stage = folder.parent.name
        inside[stage] += manifest.seconds * (1 if stage in ("studies", "figures") else threads)
    disk = sum(file.stat().st_size for file in results.rglob("*") if file.is_file())
    print(f"{wall:.0f} s on {cores} cores; {len(jobs)} jobs; {disk / 1e9:.1f} GB of disk")
    print(f"The largest job took {max(manifest.peak_mb for manifest in jobs.values())} MB")
    print("Core seconds in the stages:", ", ".join(f"{stage} {seconds:.0f}" for stage, seconds in inside.most_common()))
    print(f"Overhead: {1 - inside.total() / (wall * cores):.0%} of the run's core seconds")


if __name__ == "__main__":
    cores = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        command = [Path(sys.executable).with_name("dprime"), "run", "--cores", str(cores), *sys.argv[1:]]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        account(next(Path(folder).glob("results/*")), time.perf_counter() - start, cores)
