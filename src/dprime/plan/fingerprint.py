"""A hash of the code that a job runs, so that changed science reruns it and a changed comment does not."""

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from dprime.paths import PACKAGE
from dprime.plan.steps import digest
from dprime.registry import KINDS

# These cannot change a result. Of the registry, only the kinds that a job's settings name count.
INERT = ("dprime.errors", "dprime.progress", "dprime.registry")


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


@cache
def _read(module: str) -> tuple[str, list[str]]:
    tree = ast.parse(PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py").read_bytes())
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("dprime."):
            imports.append(str(node.module))
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            node.body = node.body[1:]
    return digest(ast.unparse(tree)), imports
