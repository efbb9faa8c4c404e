"""Time and peak memory of `dprime evaluate` and `dprime roc`, start-up included."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from runs import DPRIME

# The usual script: both classes in memory, channels, and one split in halves.
SCRIPT = """
import numpy as np, scipy.stats, sys
from dprime.observers.channels import View, laguerre_gauss
channels = laguerre_gauss(View.central((64, 64)), 5, 16).reshape(5, -1)
a, p = (np.load(file).reshape(-1, 4096) @ channels.T for file in sys.argv[1:])
half = len(a) // 2
weights = np.linalg.solve(np.cov(a[:half].T) + np.cov(p[:half].T), p[:half].mean(0) - a[:half].mean(0))
print(scipy.stats.mannwhitneyu(p[half:] @ weights, a[half:] @ weights).statistic / half**2)
"""


def measure(title, command, runs=3):
    """The best of a few runs. On Linux, memory is in kilobytes."""
    results = []
    for _ in range(runs):
        start, process = time.perf_counter(), subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, title
        results.append((time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000))
    seconds, cpu, memory = np.min(results, 0)
    print(f"{title:48} {seconds:6.2f} s ({cpu:5.2f} s of CPU) {memory:6.0f} MB", flush=True)
    return memory


def write_stack(path, count, signal, random):
    """In parts, because a child process's peak memory starts from its parent's."""
    with path.open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (count, 64, 64)}
        np.lib.format.write_array_header_1_0(file, header)
        for _ in range(count // 100):
            (random.standard_normal((100, 64, 64), np.float32) + np.float32(signal)).tofile(file)


if __name__ == "__main__":
    random, memory = np.random.default_rng(0), {}
    spot = 0.3 * np.exp(-(np.hypot(*np.ogrid[-32:32, -32:32]) ** 2) / 18)
    with TemporaryDirectory() as folder:
        absent, present, scores = (Path(folder, name) for name in ("absent.npy", "present.npy", "scores.csv"))
        for count, runs in ((10_000, 3), (100_000, 1)):
            write_stack(absent, count // 2, 0, random)
            write_stack(present, count // 2, spot, random)
            for observer in ("lg_cho", "cho", "npw"):
                command = [*DPRIME, "evaluate", "--absent", absent, "--present", present, "--observer", observer]
                memory[observer, count] = measure(f"evaluate, {observer}, {count:,} images", command, runs)
            measure(f"a plain script, lg_cho, {count:,} images", [sys.executable, "-c", SCRIPT, absent, present], runs)
        for observer in ("lg_cho", "cho", "npw"):
            print(f"{observer}: {memory[observer, 100_000] / memory[observer, 10_000]:.2f} times the memory")
        labels = np.arange(40_000) % 2
        table = np.column_stack([labels, random.normal(size=(40_000, 2)) + labels[:, None]])
        np.savetxt(scores, table, "%.9g", ",", header="label,a,b", comments="")
        measure("roc, 40,000 cases, two columns", [*DPRIME, "roc", scores])
