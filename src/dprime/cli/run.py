"""`dprime run` and `dprime init`: the workflow, from any folder."""

import sys
from pathlib import Path

import typer

from dprime.cli.settings import LOCAL_CONFIGS, parsed, with_local_config
from dprime.errors import DprimeError
from dprime.paths import PIPELINE, check_writable


def run(context: typer.Context) -> None:
    """Run the studies, with results in this folder. Takes Snakemake's options and targets.

    For example: dprime run --config preset=gpu 'studies=\\[signal_length]'

    It uses all cores, and ./dprime.yaml if there is one, unless told otherwise. `--profile slurm` and
    `--profile workstation` name the profiles that come with it.
    """
    if not any(argument.startswith(("-d", "--directory")) for argument in context.args):
        check_writable(Path(".snakemake"))
    from snakemake.cli import main  # type: ignore[import-untyped]

    sys.argv = ["snakemake", *_without_empty_files(snakemake_arguments(context.args))]
    main()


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
    if not has("--workflow-profile"):  # else Snakemake takes any folder here named default, or profiles/default
        arguments += ["--workflow-profile", str(PIPELINE / "profiles/default/config.yaml")]
        if any(Path("profiles/default").glob("*.yaml")) and Path.cwd() != PIPELINE:
            arguments += ["--profile", "profiles/default"]
    if not has("-c", "--cores", "-j", "--jobs", "--profile"):
        arguments += ["--cores", "all"]
    if not has("-n", "--dry", "-q", "--quiet"):
        arguments += ["--quiet", "reason", "host"]  # a job's reason lists dozens of files
    return with_local_config(arguments)


def _without_empty_files(arguments: list[str]) -> list[str]:
    """Snakemake refuses a file of settings that are all commented out. Any fault in a file is named here, first."""
    from dprime.workflow.config.files import read_yaml

    files = parsed(arguments)[0].configfile or ()
    empty = {Path(file) for file in files if not read_yaml(Path(file))}
    kept = [each for each in arguments if Path(each.rpartition("=")[2]) not in empty]
    return kept if len(empty) < len({*files}) else [each for each in kept if not each.startswith("--configfile")]


def _profile(name: str) -> str:
    """Ours, unless the user has a folder of that name here."""
    ours = PIPELINE / "profiles" / name.removeprefix("profiles/")
    return str(ours) if ours.is_dir() and not Path(name).exists() else name


def init() -> None:
    """Write dprime.yaml: the default settings, with comments, to edit."""
    for path in LOCAL_CONFIGS:
        if path.exists():
            raise DprimeError(f"{path} exists already. Move it away to get a new one.")
    LOCAL_CONFIGS[0].write_bytes((PIPELINE / "config.yaml").read_bytes())
    print(f"Wrote {LOCAL_CONFIGS[0]}. Edit it, then: dprime run")
