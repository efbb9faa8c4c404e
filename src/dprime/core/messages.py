"""One plain sentence for what is wrong with the settings."""

import re
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from typing import Any

from pydantic_core import ErrorDetails

from dprime.core.nested import leaves


def nearest(word: object, valid: Iterable[str]) -> str:
    return max(valid, key=lambda each: SequenceMatcher(None, str(word).lower(), each).ratio())


def not_among(key: str, value: object, valid: Iterable[str]) -> str:
    choices = list(valid)
    best = nearest(value, choices)
    return f"'{key}' cannot be {value!r}. The nearest valid value is '{best}' (of {', '.join(choices)})."


def describe(error: ErrorDetails, settings: Mapping[str, Any]) -> str:
    path, context, value = _path(error, settings), error.get("ctx", {}), error["input"]
    key = ".".join(path)
    match error["type"]:
        case "unknown_key":
            wrong = ".".join([*path, str(context["key"])])
            # A right key at the wrong depth, or written with dots, is nearer than any neighbour.
            known = (name for name, _ in leaves(settings) if name != wrong and ".settings." not in name)
            elsewhere = [name for name in known if name.endswith(f".{context['key']}")]
            if "." in str(context["key"]):
                return f"Unknown setting '{wrong}'. Write dotted keys as nested mappings: a: {{b: 1}}, not a.b: 1."
            best = (
                nearest(wrong, elsewhere) if elsewhere else ".".join([*path, nearest(context["key"], context["valid"])])
            )
            return f"Unknown setting '{wrong}'. The nearest valid one is '{best}'."
        case "literal_error":
            return not_among(key, value, re.findall(r"'(\w+)'", context["expected"]))
        case "unknown_kind":
            return not_among(f"{key}.kind", context["kind"], context["valid"])
        case "missing_kind":
            return f"'{key}.kind' is missing.{_misspelt_name(path, settings)}"
        case "missing":
            return f"'{key}' is missing.{_misspelt_name(path, settings)}"
        case "string_pattern_mismatch":
            return f"'{key}': {value!r} is not a name: up to 40 letters, digits, _ or -, the first no mark."
        case "model_type" | "dict_type" | "model_attributes_type":
            return f"'{key}' must be a mapping of settings, not {value!r}."
    reason = error["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
    return f"'{key}': {reason}." if isinstance(value, Mapping) else f"'{key}' cannot be {value!r}: {reason}."


def _path(error: ErrorDetails, settings: Any) -> list[str]:
    """The error's keys, without the list indices that pydantic puts among them."""
    path = []
    for part in error["loc"]:
        if not isinstance(settings, Mapping) or part == "[key]":
            break
        path.append(str(part))
        settings = settings.get(part)
    return path


def _misspelt_name(path: list[str], settings: Mapping[str, Any]) -> str:
    """Under `tasks` and the like any name is valid, so a misspelt one shows as an entry that lacks keys."""
    entries = settings.get(path[0])
    others = (
        [str(name) for name in entries if name != path[1]] if len(path) > 1 and isinstance(entries, Mapping) else []
    )
    if not others or path[0] not in ("tasks", "restorers", "observers", "search_observers", "designs"):
        return ""
    best = nearest(path[1], others)
    return f" If '{path[0]}.{path[1]}' is not meant to be a new one, the nearest valid name is '{best}'."
