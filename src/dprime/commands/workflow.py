"""`dprime run` and `dprime init`: the workflow, from any folder."""

import os
import sys
from pathlib import Path

import typer

from dprime.errors import DprimeError
from dprime.paths import PIPELINE

LOCAL_CONFIG = Path("dprime.yaml")


def run(context: typer.Context) -> None:
    """Run the studies, with results in this folder. Takes Snakemake's options and targets.

    For example: dprime run --config preset=gpu 'studies=\\[signal_length]'

    It uses all cores, and ./dprime.yaml if there is one, unless told otherwise.
    """
    command = [sys.executable, "-m", "snakemake", *snakemake_arguments(context.args)]
    os.execv(sys.executable, command)


def snakemake_arguments(given: list[str]) -> list[str]:
    def has(*flags: str) -> bool:
        return any(argument.startswith(flags) for argument in given)

    arguments = ["--snakefile", str(PIPELINE / "Snakefile"), *given]
    if not has("-c", "--cores", "-j", "--jobs", "--profile"):
        arguments += ["--cores", "all"]
    if LOCAL_CONFIG.exists() and not has("--configfile"):
        print(f"Settings from {LOCAL_CONFIG}", file=sys.stderr)
        arguments += ["--configfile", str(LOCAL_CONFIG)]
    if not has("-n", "--dry", "-q", "--quiet"):
        arguments += ["--quiet", "reason", "host"]  # a job's reason lists dozens of files
    return arguments


def init() -> None:
    """Write dprime.yaml: the default settings, with comments, to edit."""
    if LOCAL_CONFIG.exists():
        raise DprimeError(f"{LOCAL_CONFIG} exists already. Move it away to get a new one.")
    LOCAL_CONFIG.write_bytes((PIPELINE / "config.yaml").read_bytes())
    print(f"Wrote {LOCAL_CONFIG}. Edit it, then: dprime run")
