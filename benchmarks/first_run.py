"""The core-seconds of `quick` from nothing, beside those of an earlier commit. They run at once, on a core each.

    python benchmarks/first_run.py [--avx2] [--commit COMMIT] [--keep FOLDER]

A third run gives today's code the earlier commit's conditions and sizes. That tells speed from doing less.
With --avx2, all compute as on a processor that has neither AVX-512 nor bfloat16. It needs git, and Linux or macOS.
"""

import argparse
import os
import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from runs import AVX2

from dprime.core.nested import merged

ROOT = Path(__file__).resolve().parents[1]
FIRST_RELEASE = "a18a003"


def earlier_sizes(checkout):
    """The settings under which today's code does the work of that checkout's `quick`."""
    config, preset = (yaml.safe_load((checkout / name).read_text()) for name in ("config.yaml", "presets/quick.yaml"))
    preset["jobs"].pop("steps_per_job", None)
    designs = {
        study: {
            key: config["designs"][study][key] for key in ("images", "observers") if key in config["designs"][study]
        }
        for study in config["studies"]
    }
    first_release = {
        "trainings": {"observers": 1, "restorers": 1},
        "tasks": {"rayleigh": {"twins": False}, "calcification": {"twins": False}},
        "search_observers": {"convnet": {"most_images": None}},
        "designs": designs,
    }
    return merged(first_release, preset)


def start(checkout, folder, avx2, sizes=None):
    folder.mkdir(parents=True)
    if sizes:
        (folder / "dprime.yaml").write_text(yaml.safe_dump(sizes))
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
        earlier_run = start(earlier, folder / "before", options.avx2)
        now = core_seconds(start(ROOT, folder / "now", options.avx2))
        same_work = core_seconds(start(ROOT, folder / "same_work", options.avx2, earlier_sizes(earlier)))
        before = core_seconds(earlier_run)
    print(f"{now:.0f} core-seconds, against {before:.0f} for {options.commit}: {now / before:.0%} of its time")
    print(f"With that commit's conditions and sizes, {same_work:.0f}: {same_work / before:.0%} of its time")
