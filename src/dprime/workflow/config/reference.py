"""The reference of all settings, as Markdown, from their types and the presets."""

from collections.abc import Iterator
from typing import Any, get_args, get_origin

from pydantic import BaseModel

from dprime.core.component import Component, Kinds
from dprime.core.settings import Section
from dprime.workflow.config.load import load_config
from dprime.workflow.config.schema import Config, Preset

PRESETS = get_args(Preset)
INTRODUCTION = """# Settings

This page lists every setting. [Changing settings](usage.md#changing-settings) says how to give them.
`make reference` writes the page from the code.

A key with one value has it in every preset. Otherwise its values are those of the presets {presets}, in that order.
"""


def _meaning(section: type[BaseModel], name: str) -> str:
    """A class that changes only a setting's default keeps its description."""
    fields = (base.model_fields.get(name) for base in section.__mro__ if issubclass(base, BaseModel))
    return " ".join(next((each.description for each in fields if each and each.description), "").split())


def _fields(section: BaseModel, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    for name, value in section:
        key = prefix + name
        if isinstance(value, BaseModel):
            yield from _fields(value, f"{key}.")
        elif meaning := _meaning(type(section), name):
            yield key, value, meaning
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


def _within(annotation: Any) -> Iterator[Any]:
    """A type, and all the types and annotations within it."""
    yield annotation
    for part in get_args(annotation):
        yield from _within(part)


def _kinds(section: type[BaseModel]) -> Iterator[tuple[str, str, type[BaseModel]]]:
    """Every kind of component that may stand anywhere in a section, with the key that it stands under."""
    for key, field in section.model_fields.items():
        for kinds in (each for each in _within(field.rebuild_annotation()) if isinstance(each, Kinds)):
            for kind, component in kinds.classes.items():
                yield key, kind, component
                yield from _kinds(component)


def rows_of_defaults(section: type[BaseModel], prefix: str = "") -> Iterator[str]:
    """A row of a Markdown table for each setting, with its default and its meaning."""
    for name, field in section.model_fields.items():
        if meaning := _meaning(section, name):
            value = "required" if field.is_required() else _cell(field.get_default(call_default_factory=True))
            yield f"| `{prefix}{name}` | {value} | {meaning} |"
        for part in _within(field.annotation):
            if isinstance(part, type) and issubclass(part, Section) and not issubclass(part, Component):
                yield from rows_of_defaults(
                    part, prefix + name + (".*." if get_origin(field.annotation) is dict else ".")
                )


def _used(value: Any) -> Iterator[type]:
    if isinstance(value, BaseModel | dict):
        yield type(value)
        for part in dict(value).values():
            yield from _used(part)


def _other_kinds() -> Iterator[str]:
    yield "## Other kinds\n\nThose that no default uses, by where they may stand.\n"
    seen = set(_used(load_config({})))
    for key, kind, section in _kinds(Config):
        if section not in seen:
            seen.add(section)
            yield from (f"### `kind: {kind}`, under `{key}`\n", "| Key | Default | Meaning |", "|---|---|---|")
            yield from (*rows_of_defaults(section), "")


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
    return "\n".join([*lines, *_other_kinds()][:-1])


if __name__ == "__main__":
    print(reference())
