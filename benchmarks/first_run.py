"""The core-seconds of `quick` from nothing, beside those of an earlier commit. Both run at once, on a core each.

    python benchmarks/first_run.py [--avx2] [--commit COMMIT] [--keep FOLDER]

With --avx2, both compute as on a processor that has neither AVX-512 nor bfloat16. It needs git, and Linux or macOS.
"""

import argparse
import os
import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

from runs import AVX2

ROOT = Path(__file__).resolve().parents[1]
FIRST_RELEASE = "a18a003"


def start(checkout, folder, avx2):
    folder.mkdir(parents=True)
    environment = (
        os.environ | {"PYTHONPATH": str(checkout / "src"), "CUDA_VISIBLE_DEVICES": ""} | (AVX2 if avx2 else {})
    )
    settings = ["--config", f"mixed_precision={not avx2}"]
    entry = tomllib.loads((checkout / "pyproject.toml").read_text())["project"]["scripts"]["dprime"]
    program = [sys.executable, "-c", f"import pkgutil; pkgutil.resolve_name({entry!r})()"]
    with (folder / "run.log").open("w") as log:
        command = [*program, "run", "--cores", "1", *settings]
        return subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)


def core_seconds(process):
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("A run failed. With --keep, its run.log says why.")
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--avx2", action="store_true")
    parser.add_argument("--commit", default=FIRST_RELEASE)
    parser.add_argument("--keep", type=Path, help="a new folder, in which the results stay")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        earlier, folder = Path(scratch, "checkout"), options.keep or Path(scratch)
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, earlier], check=True)
        subprocess.run(["git", "-C", earlier, "checkout", "--quiet", options.commit], check=True)
        runs = start(ROOT, folder / "now", options.avx2), start(earlier, folder / "before", options.avx2)
        now, before = map(core_seconds, runs)
    print(f"{now:.0f} core-seconds, against {before:.0f} for {options.commit}: {now / before:.0%} of its time")
