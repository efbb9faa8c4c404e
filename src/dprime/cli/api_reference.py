"""The reference of the Python interface, as Markdown, from its signatures and docstrings."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from typing import Any

import dprime

INTRODUCTION = """# Python reference

Written by `make reference`. [Usage](usage.md#from-python) has an example. Bad input raises
`dprime.errors.DprimeError`, a `ValueError`. What is not listed here may change in any release.
"""
METHODS = (
    "images",
    "insert",
    "high_resolution",
    "low_resolution",
    "native",
    "add",
    "merge",
    "project",
    "expose",
    "reconstruct",
)


def _entry(name: str, item: Any, heading: str) -> Iterator[str]:
    parameters = [each for each in inspect.signature(item).parameters.values() if each.name not in ("self", "cls")]
    signature = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    yield f"{heading} `{name}`\n"
    yield textwrap.fill(f"{name}{signature}", 116, initial_indent=" " * 4, subsequent_indent=" " * 8) + "\n"
    if item.__doc__ and not item.__doc__.startswith(f"{name}("):  # a dataclass without one makes one up
        yield (
            re.sub(r"(?ms)^>>>.*", lambda example: textwrap.indent(example[0], " " * 4), inspect.cleandoc(item.__doc__))
            + "\n"
        )


def reference() -> str:
    lines = [INTRODUCTION]
    for name in dprime.__all__:
        lines += _entry(name, item := getattr(dprime, name), "##")
        for method, function in vars(item).items() if inspect.isclass(item) else ():
            if method in METHODS:
                lines += _entry(f"{name}.{method}", function, "###")
    return "\n".join(lines).rstrip()


if __name__ == "__main__":
    print(reference())
