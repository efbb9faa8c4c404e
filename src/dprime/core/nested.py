"""Nested settings, addressed by dotted keys."""

from collections.abc import Iterator, Mapping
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


def look_up(settings: Any, key: str) -> Any:
    """In mappings and typed sections alike."""
    for part in key.split("."):
        settings = dict(settings)[part]
    return settings


def with_value(settings: Any, key: str, value: Any) -> Any:
    """A copy of typed settings with one value changed. The value is not checked."""
    first, _, rest = key.partition(".")
    change = {first: with_value(look_up(settings, first), rest, value) if rest else value}
    return settings | change if isinstance(settings, dict) else settings.model_copy(update=change)


def leaves(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
