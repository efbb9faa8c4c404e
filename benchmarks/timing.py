"""What the benchmarks share: timing in turn, and this machine's limits."""

import sys
import time
from functools import cache

import numpy as np
import torch
from scipy.linalg.blas import dgemm, sgemm

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
ROWS = []  # all that this process has timed


def seconds(function):
    start = time.perf_counter()
    function()
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter() - start


def race(what, ours, baseline, *, floor=None, rounds=3, target=2):
    """Each one's best time, run in turn so that a busy machine slows both alike. `floor` is in seconds."""
    mine, theirs = np.min([(seconds(ours), seconds(baseline)) for _ in range(rounds)], 0)
    record(what, mine, theirs, floor=floor, target=target)


def record(what, ours, baseline=None, *, floor=None, target=2):
    """A row of the table, from times in seconds. `target` is the ratio that is aimed at, if there is one."""
    row = {"What": what, "Seconds": f"{ours:.3g}"}
    if baseline:
        row |= {"Baseline": f"{baseline:.3g}", "Ratio": f"{baseline / ours:.2f}"}
    if baseline and target:
        row["Target"] = f"{target:g}: {'met' if baseline / ours >= target else 'missed'}"
    if floor:
        row["Over the floor"] = f"{ours / floor:.1f}"
    ROWS.append(row)
    print(" | ".join(row.values()), file=sys.stderr, flush=True)  # so that a later failure loses nothing


def as_markdown(rows):
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines = [columns, ["---"] * len(columns), *([row.get(column, "") for column in columns] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


@cache
def peak_flops(dtype):
    """Of a large matrix product, in the faster of torch's and SciPy's libraries."""
    matrix = torch.randn(2048, 2048, device=DEVICE).to(dtype)
    products = [lambda: matrix @ matrix]
    if DEVICE.type == "cpu" and dtype != torch.bfloat16:
        products.append(lambda: (dgemm if dtype == torch.float64 else sgemm)(1, matrix.numpy().T, matrix.numpy().T))
    return 2 * 2048**3 / min(seconds(product) for product in products for _ in range(4))


@cache
def bandwidth():
    """Bytes read and written a second, in a copy that fits no cache."""
    source, target = torch.ones(2, 2**26, device=DEVICE)
    return 2 * source.nbytes / min(seconds(lambda: target.copy_(source)) for _ in range(4))


def run(*benchmarks):
    """Those that the command line names, or all."""
    print(f"{DEVICE}, {torch.get_num_threads()} thread(s)")
    for benchmark in benchmarks:
        if benchmark.__name__ in sys.argv or len(sys.argv) == 1:
            benchmark()
    if ROWS:
        print(as_markdown(ROWS))
