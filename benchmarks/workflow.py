"""A whole run from nothing, and the share of it that is not spent in the stages. Takes the options of `dprime run`."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import pandas as pd


def account(results, wall, cores):
    """A job has `threads` of the cores. Overhead is Snakemake, starting Python, imports, checksums and idle cores."""
    threads = json.loads((results / "provenance.json").read_bytes())["config"]["jobs"]["threads"]
    inside = Counter()
    for seal in results.glob("work/steps/*/*.json"):
        stage = seal.parent.name
        inside[stage] += json.loads(seal.read_bytes())["seconds"] * (1 if stage in ("studies", "figures") else threads)
    jobs = pd.concat(pd.read_csv(file, sep="\t") for file in results.glob("benchmarks/**/*.tsv"))
    disk = sum(file.stat().st_size for file in results.rglob("*") if file.is_file())
    print(f"{wall:.0f} s on {cores} cores; {len(jobs)} jobs; {disk / 1e9:.1f} GB of disk")
    print(f"The largest job took {pd.to_numeric(jobs['max_rss'], errors='coerce').max():.0f} MB")
    print("Core seconds in the stages:", ", ".join(f"{stage} {seconds:.0f}" for stage, seconds in inside.most_common()))
    print(f"Overhead: {1 - inside.total() / (wall * cores):.0%} of the run's core seconds")


if __name__ == "__main__":
    cores = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        command = [Path(sys.executable).with_name("dprime"), "run", "--cores", str(cores), *sys.argv[1:]]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        account(next(Path(folder).glob("results/*")), time.perf_counter() - start, cores)
