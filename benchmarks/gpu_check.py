"""All that only a GPU can show, most important first, as one table.

    python benchmarks/gpu_check.py [PART ...] [--minutes 8] [--backbone FILE] [--folder results/gpu-check]

A finished part is in the folder's table, and is not run again. A part that is a study can be stopped at any time, and
goes on from there. So with --minutes, repeat the command until it says that all is done. Without a GPU, every part
runs on the CPU at the sizes of `smoke`, which tests this script and measures nothing.
"""

import argparse
import csv
import sys
import time
import traceback
from pathlib import Path

from gpu_parts import PARTS, Bench, OutOfTime
from timing import DEVICE, as_markdown

COLUMNS = ("Part", "What", "Measured", "Target", "Met")


def read_rows(file):
    return list(csv.DictReader(file.read_text(encoding="utf-8").splitlines())) if file.exists() else []


def write_rows(file, rows):
    with file.open("w", newline="", encoding="utf-8") as output:
        writer = csv.DictWriter(output, COLUMNS)
        writer.writeheader()
        writer.writerows(rows)


def run_part(name, bench):
    """One part's failure must not cost the others their time on the GPU."""
    print(f"Part: {name}", file=sys.stderr, flush=True)
    try:
        return [dict(zip(COLUMNS, (name, *row), strict=True)) for row in PARTS[name](bench)]
    except OutOfTime:
        raise
    except Exception as error:
        traceback.print_exc()
        return [
            dict(zip(COLUMNS, (name, "It failed", " ".join(repr(error).split())[-200:], "", "failed"), strict=True))
        ]


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--minutes", type=float, default=24 * 60, help="stop after so long")
    parser.add_argument("--backbone", help="for Mask R-CNN with no network: a .safetensors file, or random")
    parser.add_argument("--folder", type=Path, default=Path("results/gpu-check"))
    options = parser.parse_args(arguments)
    if unknown := {*options.parts} - {*PARTS}:
        parser.error(f"there is no part {min(unknown)}")
    options.folder.mkdir(parents=True, exist_ok=True)
    file = options.folder / f"{DEVICE.type}.csv"
    rows = [row for row in read_rows(file) if row["Met"] != "failed"]
    bench = Bench(options.folder.resolve(), time.monotonic() + 60 * options.minutes, options.backbone)
    left = [name for name in options.parts if name not in {row["Part"] for row in rows}]
    try:
        while left and time.monotonic() < bench.deadline:
            rows += run_part(left[0], bench)
            write_rows(file, rows)
            del left[0]
    except OutOfTime:
        pass
    print(as_markdown(rows))
    print(f"Run it again for: {', '.join(left)}." if left else f"All is done. The table is in {file}.")
    return any(row["Met"] == "failed" for row in rows)


if __name__ == "__main__":
    sys.exit(main())
