"""Settings from a command line that Snakemake's own parser reads, so that it means what it does to `run`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dprime.errors import DprimeError

if TYPE_CHECKING:
    from dprime.workflow.config.schema import Config
    from dprime.workflow.plan import Plan

LOCAL_CONFIGS = (Path("dprime.yaml"), Path("dprime.yml"))


def with_local_config(arguments: list[str]) -> list[str]:
    """With this folder's settings, unless the arguments name a file of their own."""
    found = [path for path in LOCAL_CONFIGS if path.exists()]
    if not found or any(argument.startswith("--configfile") for argument in arguments):
        return arguments
    if len(found) > 1:
        raise DprimeError(f"There are both {found[0]} and {found[1]}. Keep one, or name one with --configfile.")
    print(f"Settings from {found[0]}", file=sys.stderr)
    return [*arguments, "--configfile", str(found[0])]


def parsed(arguments: list[str]) -> tuple[Any, list[str], dict[str, Any]]:
    """The options that Snakemake knows, those that it does not, and the settings that the former give."""
    from snakemake.cli import get_argument_parser, parse_config  # type: ignore[import-untyped]

    from dprime.workflow.config.load import user_settings

    known, unknown = get_argument_parser().parse_known_args(arguments)
    try:
        overrides = parse_config(known.config)
    except RecursionError:
        raise DprimeError("A value of --config is nested too deeply.") from None
    except ValueError as error:
        raise DprimeError(str(error)) from None
    return known, unknown, user_settings(known.configfile or (), overrides)


def configured(given: list[str]) -> "Config":
    from dprime.workflow.config.load import load_config

    known, unknown, settings = parsed(with_local_config(given))
    if stray := [*unknown, *known.targets, *(["--directory"] if known.directory else [])]:
        raise DprimeError(f"{stray[0]!r} means nothing here. Settings follow --config, or are in a --configfile.")
    return load_config(settings)


def plan_of(given: list[str]) -> "Plan":
    from dprime.workflow.plan import Plan

    return Plan(configured(given))
