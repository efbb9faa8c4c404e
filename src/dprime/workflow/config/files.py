"""Read a file of settings, more strictly than YAML readers do."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from dprime.errors import DprimeError

LARGEST_FILE = 2**20
DEEPEST = 30
MOST_VALUES = 100_000
INTEGER, FLOAT = "tag:yaml.org,2002:int", "tag:yaml.org,2002:float"


class _Loader(yaml.SafeLoader):
    """It reads numbers as people mean them: 1e3 is a number, 010 is ten, and 10:40 is no count of minutes."""

    depth = 0

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is yaml.ScalarNode and implicit[0]:
            if re.fullmatch(r"[-+]?\d+", value):
                return INTEGER
            if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+", value):
                return FLOAT
            if re.fullmatch(r"[-+]?[\d_.]+(:[\d.]+)+", value):
                return self.DEFAULT_SCALAR_TAG
        return super().resolve(kind, value, implicit)

    def construct_whole_number(self, node: yaml.ScalarNode) -> int:
        return int(node.value) if re.fullmatch(r"[-+]?\d+", node.value) else self.construct_yaml_int(node)

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        if self.depth > DEEPEST + 1:
            raise yaml.YAMLError(f"it is nested deeper than the limit of {DEEPEST} levels.")
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """Of a key given twice, YAML readers keep the last and silently drop all that stood under the first."""
        node, seen = super().compose_mapping_node(anchor), set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.YAMLError(
                        f"line {key.start_mark.line + 1} repeats the key {key.value!r}. Merge the two."
                    )
                seen.add(key.value)
        return node

    def construct_document(self, node: Any) -> Any:
        check_size(node)  # before any merge key (<<) is spelled out
        return super().construct_document(node)


_Loader.add_constructor(INTEGER, _Loader.construct_whole_number)


def read_yaml(path: Path) -> dict[str, Any]:
    """A file of comments alone has no settings."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise DprimeError("it is over the limit of 1 MiB.")
        settings = yaml.load(path.read_bytes(), _Loader)
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise DprimeError(f"{path} cannot be read as YAML: {' '.join(str(error).split())}") from None
    if not isinstance(settings, dict | None):
        raise DprimeError(f"{path} must hold a mapping of settings, such as 'seed: 1'.")
    return settings or {}


def check_size(settings: Any) -> None:
    """Of settings, or of YAML's nodes. An anchor counts each time that it is used, and one within itself never ends."""
    pending, count = [(settings, 0)], 0
    while pending:
        value, depth = pending.pop()
        parts = _parts(value)
        count += len(parts)
        if depth > DEEPEST:
            raise DprimeError(
                f"the settings contain themselves, or are nested deeper than the limit of {DEEPEST} levels."
            )
        if count > MOST_VALUES:
            raise DprimeError(f"the settings have over {MOST_VALUES:,} values, counting each use of an anchor.")
        pending += [(part, depth + 1) for part in parts]


def _parts(value: Any) -> list[Any]:
    if isinstance(value, yaml.MappingNode):
        return [part for _, part in value.value]
    if isinstance(value, yaml.SequenceNode):
        return value.value
    return list(value.values() if isinstance(value, Mapping) else value if isinstance(value, list | tuple) else ())
