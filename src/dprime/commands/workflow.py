"""`dprime run` and `dprime init`: the workflow, from any folder."""

import os
import sys
from pathlib import Path

import typer

from dprime.errors import DprimeError
from dprime.paths import PIPELINE, check_writable

LOCAL_CONFIG = Path("dprime.yaml")


def run(context: typer.Context) -> None:
    """Run the studies, with results in this folder. Takes Snakemake's options and targets.

    For example: dprime run --config preset=gpu 'studies=\\[signal_length]'

    It uses all cores, and ./dprime.yaml if there is one, unless told otherwise. `--profile slurm` and
    `--profile workstation` name the profiles that come with it.
    """
    if not any(argument.startswith(("-d", "--directory")) for argument in context.args):
        check_writable(Path(".snakemake"))
    command = [sys.executable, "-m", "snakemake", *snakemake_arguments(context.args)]
    os.execv(sys.executable, command)


def snakemake_arguments(given: list[str]) -> list[str]:
    def has(*flags: str) -> bool:
        return any(argument.startswith(flags) for argument in given)

    arguments = ["--snakefile", str(PIPELINE / "Snakefile"), *given]
    for place, argument in enumerate(arguments):
        flag, _, name = argument.partition("=")
        if flag == "--profile" and name:
            arguments[place] = f"--profile={_profile(name)}"
        elif arguments[place - 1] == "--profile":
            arguments[place] = _profile(argument)
    if not has("-c", "--cores", "-j", "--jobs", "--profile"):
        arguments += ["--cores", "all"]
    if not has("-n", "--dry", "-q", "--quiet"):
        arguments += ["--quiet", "reason", "host"]  # a job's reason lists dozens of files
    return with_local_config(arguments)


def with_local_config(arguments: list[str]) -> list[str]:
    if not LOCAL_CONFIG.exists() or any(argument.startswith("--configfile") for argument in arguments):
        return arguments
    print(f"Settings from {LOCAL_CONFIG}", file=sys.stderr)
    return [*arguments, "--configfile", str(LOCAL_CONFIG)]


def _profile(name: str) -> str:
    """Ours, unless the user has a folder of that name here."""
    ours = PIPELINE / "profiles" / name.removeprefix("profiles/")
    return str(ours) if ours.is_dir() and not Path(name).exists() else name


def init() -> None:
    """Write dprime.yaml: the default settings, with comments, to edit."""
    if LOCAL_CONFIG.exists():
        raise DprimeError(f"{LOCAL_CONFIG} exists already. Move it away to get a new one.")
    LOCAL_CONFIG.write_bytes((PIPELINE / "config.yaml").read_bytes())
    print(f"Wrote {LOCAL_CONFIG}. Edit it, then: dprime run")
