"""The defaults, under the preset, under the user's settings."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from dprime.core.messages import describe, not_among
from dprime.core.nested import merged
from dprime.errors import DprimeError
from dprime.paths import PIPELINE
from dprime.workflow.config.files import check_size, read_yaml
from dprime.workflow.config.schema import Config, Preset


def load_config(user: Mapping[str, Any]) -> Config:
    check_size(user)
    defaults = read_yaml(PIPELINE / "config.yaml")
    preset = user.get("preset", defaults["preset"])
    if preset not in get_args(Preset):
        raise DprimeError(not_among("preset", preset, get_args(Preset)))
    defaults = merged(defaults, read_yaml(PIPELINE / "presets" / f"{preset}.yaml"))
    return validated(merged(defaults, _without_empty_sections(user, defaults)))


def user_settings(files: Iterable[Path | str], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """From the files of --configfile, and the values of --config over them."""
    check_size(overrides)
    settings: dict[str, Any] = {}
    for layer in (*(read_yaml(Path(file)) for file in files), overrides):
        settings = merged(settings, _without_empty_sections(layer, settings))
    return settings


def validated(settings: Mapping[str, Any], where: str = "") -> Config:
    try:
        return Config.model_validate(settings)
    except ValidationError as error:
        raise DprimeError(where + describe(error.errors()[0], settings)) from None


def _without_empty_sections(user: Mapping[str, Any], defaults: Any) -> dict[str, Any]:
    """A section whose entries are all commented out reads as null, and changes nothing."""
    kept = {}
    for key, value in user.items():
        default = defaults.get(key) if isinstance(defaults, Mapping) else None
        if not (value is None and isinstance(default, Mapping)):
            kept[key] = _without_empty_sections(value, default) if isinstance(value, Mapping) else value
    return kept
