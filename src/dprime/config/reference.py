"""The reference of all settings, as Markdown, from their types and the presets."""

from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel

from dprime.config.load import load_config
from dprime.config.schema import Preset

PRESETS = get_args(Preset)
INTRODUCTION = """# Settings

Written by `make reference`. [Usage](usage.md#changing-settings) says how to set these.
A key with one value has it in every preset. Otherwise its values are those of {presets}, in that order.
"""


def _fields(section: BaseModel, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    for name, field in type(section).model_fields.items():
        value, key = getattr(section, name), prefix + name
        if isinstance(value, BaseModel):
            yield from _fields(value, f"{key}.")
        elif field.description:
            yield key, value, field.description
        elif isinstance(value, dict):
            for each, part in value.items():
                yield from _fields(part, f"{key}.{each}.")


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        return "see the preset" if value else "none"
    if isinstance(value, BaseModel):
        return " ".join(_cell(each) for _, each in value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_cell, value))}]"
    return {"None": "null", "True": "true", "False": "false"}.get(str(value), str(value).removesuffix(".0"))


def reference() -> str:
    lines = [INTRODUCTION.format(presets=" / ".join(f"`{preset}`" for preset in PRESETS))]
    tables: dict[str, list[str]] = {}
    for (key, first, meaning), *others in zip(
        *(_fields(load_config({"preset": preset})) for preset in PRESETS), strict=True
    ):
        values = [_cell(first), *(_cell(value) for _, value, _ in others)]
        shown = "quick" if key == "preset" else " / ".join(values) if len(set(values)) > 1 else values[0]
        parts = key.split(".")
        depth = min(
            len(parts) - 1, 2 if parts[0] in ("tasks", "restorers", "observers", "search_observers", "designs") else 1
        )
        title = f"`{'.'.join(parts[:depth])}`" if depth else "Top level"
        tables.setdefault(title, []).append(f"| `{'.'.join(parts[depth:])}` | {shown} | {meaning} |")
    for title, rows in tables.items():
        lines += [f"## {title}\n", "| Key | Value | Meaning |", "|---|---|---|", *rows, ""]
    return "\n".join(lines[:-1])


if __name__ == "__main__":
    print(reference())
