"""The reference of the Python interface, as Markdown, from its signatures and docstrings."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from typing import Any

from pydantic.fields import FieldInfo

import dprime
from dprime.core.settings import Section

INTRODUCTION = """# Python reference

Written by `make reference`. [Usage](usage.md#from-python) has an example. Bad input raises
`dprime.errors.DprimeError`, a `ValueError`. What is not listed here may change in any release.
The arguments of a background, signal, system or observer are its [settings](settings.md).
"""
METHODS = {  # of the classes that have them
    "ImageSet": "count batches restored crop",
    "Observer": "fit score save",
    "Evaluation": "plot",
    "Scores": "table",
    "Background": "draw",
    "Signal": "insert",
    "System": "measure reconstruct reference",
    "RayleighSignal": "images insert",
    "CalcificationSignal": "insert",
    "ImagingSystem": "high_resolution low_resolution native",
    "Moments": "add merge",
    "Tomosynthesis": "project expose reconstruct",
}


def _arguments(item: Any) -> str:
    if inspect.isclass(item) and issubclass(item, Section):
        fields = {name: each for name, each in item.model_fields.items() if name != "kind" and not each.exclude}
        shown = (name if each.is_required() else f"{name}={_default(each)}" for name, each in fields.items())
        return f"({', '.join(['*', *shown]) if fields else ''})"
    parameters = [each for each in inspect.signature(item).parameters.values() if each.name not in ("self", "cls")]
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters]))


def _default(field: FieldInfo) -> str:
    value = field.get_default(call_default_factory=True)
    return "{...}" if isinstance(value, Section) else repr(value)


def _entry(name: str, item: Any, heading: str) -> Iterator[str]:
    yield f"{heading} `{name}`\n"
    yield textwrap.fill(name + _arguments(item), 116, initial_indent=" " * 4, subsequent_indent=" " * 8) + "\n"
    if item.__doc__ and not item.__doc__.startswith(f"{name}("):  # a dataclass without one makes one up
        yield (
            re.sub(r"(?ms)^>>>.*", lambda example: textwrap.indent(example[0], " " * 4), inspect.cleandoc(item.__doc__))
            + "\n"
        )


def reference() -> str:
    lines = [INTRODUCTION]
    for name in dir(dprime):
        lines += _entry(name, item := getattr(dprime, name), "##")
        for method in METHODS.get(name, "").split():
            lines += _entry(f"{name}.{method}", getattr(item, method), "###")
    return "\n".join(lines).rstrip()


if __name__ == "__main__":
    print(reference())
