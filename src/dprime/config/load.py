"""The defaults, under the preset, under the user's settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError

from dprime.config.messages import describe, not_among
from dprime.config.nested import merged
from dprime.config.schema import Config, Preset
from dprime.errors import DprimeError
from dprime.paths import PIPELINE


def load_config(user: Mapping[str, Any]) -> Config:
    defaults = read_yaml(PIPELINE / "config.yaml")
    preset = user.get("preset", defaults["preset"])
    if preset not in get_args(Preset):
        raise DprimeError(not_among("preset", preset, get_args(Preset)))
    return validated(merged(defaults, read_yaml(PIPELINE / "presets" / f"{preset}.yaml"), user))


def validated(settings: Mapping[str, Any], where: str = "") -> Config:
    try:
        return Config.model_validate(settings)
    except ValidationError as error:
        raise DprimeError(where + describe(error.errors()[0], settings)) from None


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise DprimeError(f"{path} cannot be read as YAML: {' '.join(str(error).split())}") from None
    if not isinstance(settings, dict):
        raise DprimeError(f"{path} must hold a mapping of settings, such as 'seed: 1'.")
    return settings
