"""Every benchmark of speed, as one table.

    python benchmarks/speed.py [--avx2] [SCRIPT ...]

With --avx2, all libraries are held to the instructions of a processor that has neither AVX-512 nor bfloat16.
"""

import argparse
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from importlib import import_module
from multiprocessing import get_context

from runs import AVX2

SCRIPTS = ("backgrounds", "networks", "measures", "systems", "search", "interfaces")


def rows_of(script):
    """In a process of its own, since a script may set the number of threads."""
    with redirect_stdout(sys.stderr):
        for benchmark in import_module(script).BENCHMARKS:
            benchmark()
    return [{"Script": script} | row for row in import_module("timing").ROWS]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scripts", nargs="*", default=SCRIPTS)
    parser.add_argument("--avx2", action="store_true")
    options = parser.parse_args()
    if options.avx2:
        os.environ |= AVX2 | {"OPENBLAS_CORETYPE": "Haswell", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}
    rows = []
    for script in options.scripts:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            rows += process.submit(rows_of, script).result()
    print(import_module("timing").as_markdown(rows))
