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


class _UniqueKeys(yaml.SafeLoader):
    """Of a key given twice, YAML readers keep the last and silently drop all that stood under the first."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        keys = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in keys[:index]:
                raise yaml.YAMLError(f"line {key.start_mark.line + 1} repeats the key {key.value!r}. Merge the two.")
        return node


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        settings = yaml.load(path.read_bytes(), _UniqueKeys)
    except (OSError, yaml.YAMLError) as error:
        raise DprimeError(f"{path} cannot be read as YAML: {' '.join(str(error).split())}") from None
    if not isinstance(settings, dict):
        raise DprimeError(f"{path} must hold a mapping of settings, such as 'seed: 1'.")
    return settings
