"""Nested mappings, addressed by dotted keys."""

from collections.abc import Iterator, Mapping
from functools import reduce
from operator import getitem
from typing import Any


def merged(base: Mapping[str, Any], *layers: Mapping[str, Any]) -> dict[str, Any]:
    """Later layers win. Mappings merge, unless they are of another `kind`, and lists replace."""
    result = dict(base)
    for layer in layers:
        for key, value in layer.items():
            old = result.get(key)
            merges = isinstance(value, Mapping) and isinstance(old, Mapping)
            if merges and "kind" in value and "kind" in old:  # type: ignore[operator]
                merges = value["kind"] == result[key]["kind"]
            result[key] = merged(result[key], value) if merges else value
    return result


def nested(key: str, value: Any) -> dict[str, Any]:
    first, _, rest = key.partition(".")
    return {first: nested(rest, value) if rest else value}


def look_up(settings: Mapping[str, Any], key: str) -> Any:
    return reduce(getitem, key.split("."), settings)


def leaves(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
