"""A hash of the code that a job runs, so that changed science reruns it and reworded comments and errors do not."""

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from dprime.core.digest import digest
from dprime.core.registry import KINDS
from dprime.paths import PACKAGE

# These cannot change a result. Of the registry, only the kinds that a job's settings name count.
INERT = (
    "dprime.errors",
    "dprime.core.progress",
    "dprime.core.registry",
    "dprime.training.checkpoints",
)


def fingerprint(modules: Iterable[str], *, templates: bool = False) -> str:
    """Of `modules`, and all of the package that they import. With `templates`, of the report's too."""
    seen: dict[str, str] = {}
    pending = list(modules)
    while pending:
        if (module := pending.pop()) not in seen and module not in INERT:
            seen[module], imports = _read(module)
            pending += imports
    if templates:
        seen |= {path.name: path.read_text(encoding="utf-8") for path in PACKAGE.glob("report/templates/*")}
    return digest(seen)


def modules_named(settings: Any) -> Iterator[str]:
    """The modules of the components, and of the figure, that `settings` name."""
    if isinstance(settings, dict):
        if "draw" in settings:
            yield settings["draw"].partition(":")[0]
            settings = settings["task"]
        if settings.get("kind") in KINDS:
            yield KINDS[settings["kind"]].partition(":")[0]
        for value in settings.values():
            yield from modules_named(value)


def _file(module: str) -> Path:
    return PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")


@cache
def _read(module: str) -> tuple[str, list[str]]:
    tree = ast.parse(_file(module).read_bytes())
    names: list[str] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Raise):  # the words of an error change no result
            node.exc = node.cause = None
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            node.body = node.body[1:]
    return digest(plain(tree)), [name for name in names if name.startswith("dprime.") and _file(name).is_file()]


def plain(node: Any) -> Any:
    """A syntax tree as data. Its text, from `ast.dump` or `ast.unparse`, varies with Python's version."""
    if isinstance(node, ast.AST):
        fields = {name: plain(value) for name, value in ast.iter_fields(node) if value is not None and value != []}
        return [type(node).__name__, fields]
    return [plain(each) for each in node] if isinstance(node, list) else repr(node)
