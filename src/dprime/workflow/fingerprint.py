"""A hash of the code that a job runs, so that changed science reruns it and reworded comments and errors do not."""

import ast
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from dprime.core.digest import digest, syntax_as_data
from dprime.paths import PACKAGE

# These cannot change a result. Of the lists of kinds, only the components that a job's settings hold count.
INERT = (
    "dprime.errors",
    "dprime.core.messages",
    "dprime.core.progress",
    "dprime.restorers.from_python",
    "dprime.training.checkpoints",
)
WORDS = ("describe", "caveats")  # how the names start of methods that only say what a component is


def fingerprint(modules: Iterable[str], *, templates: bool = False) -> str:
    """Of `modules`, and all of the package that they import. With `templates`, of the report's too."""
    seen: dict[str, str] = {}
    pending = list(modules)
    while pending:
        if (module := pending.pop()) not in seen and module not in INERT and not module.endswith(".kinds"):
            seen[module], imports = _read(module)
            pending += imports
    if templates:
        seen |= {path.name: path.read_text(encoding="utf-8") for path in PACKAGE.glob("report/templates/*")}
    return digest(seen)


def _file(module: str) -> Path:
    if not module.startswith("dprime."):  # a kind of component that a user has registered
        return Path(str(sys.modules[module].__file__))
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
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [each for each in node.body if not _is_words(each)]
    return digest(syntax_as_data(tree)), [
        name for name in names if name.startswith("dprime.") and _file(name).is_file()
    ]


def _is_words(node: ast.stmt) -> bool:
    if isinstance(node, ast.FunctionDef):
        return node.name.startswith(WORDS)
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)  # a docstring
