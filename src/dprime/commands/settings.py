"""Settings from a command line that Snakemake's own parser reads, so that it means what it does to `run`."""

from pathlib import Path
from typing import TYPE_CHECKING

from dprime.commands.workflow import with_local_config
from dprime.errors import DprimeError

if TYPE_CHECKING:
    from dprime.config.schema import Config
    from dprime.plan.jobs import Plan


def configured(given: list[str]) -> "Config":
    from snakemake.cli import get_argument_parser, parse_config  # type: ignore[import-untyped]

    from dprime.config.load import load_config, read_yaml
    from dprime.config.nested import merged

    arguments, unknown = get_argument_parser().parse_known_args(with_local_config(given))
    if stray := [*unknown, *arguments.targets, *["--directory"] * bool(arguments.directory)]:
        raise DprimeError(f"{stray[0]!r} means nothing here. Settings follow --config, or are in a --configfile.")
    try:
        settings = parse_config(arguments.config)
    except ValueError as error:
        raise DprimeError(str(error)) from None
    return load_config(merged({}, *(read_yaml(Path(file)) for file in arguments.configfile or ()), settings))


def plan_of(given: list[str]) -> "Plan":
    from dprime.plan.jobs import Plan

    return Plan(configured(given))
