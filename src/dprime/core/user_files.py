"""Hashes of users' files and code, so that a change in one reruns the steps that read it."""

import ast
import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from dprime.core.digest import digest, syntax_as_data
from dprime.core.plugins import source_file
from dprime.errors import DprimeError


def stamp(files: Iterable[Path]) -> str:
    """Of many or large files, by size and date: reading them at each start would take too long."""
    return digest([[file.name, file.stat().st_size, file.stat().st_mtime_ns] for file in files])


def content_hashes(file: Path | None) -> list[str]:
    """Of a file, if there is one. ONNX may keep its weights beside it, as model.onnx.data or model.onnx_data."""
    files = [Path(f"{file}{end}") for end in ("", ".data", "_data")] if file else []
    return [_hashed(each.resolve(), stamp([each])) for each in files if each.is_file()]


def code_hashes(source: str) -> list[str]:
    """Of the file that defines `file.py:name` or `module:name`, and of the user's other files that it imports."""
    file = source_file(source).resolve()
    return sorted(_code(file, _root(source, file), set()))


@cache
def _hashed(file: Path, _stamp: str) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def _root(source: str, file: Path) -> Path | None:
    """The folder in which its imports are found. An installed package's are too many to follow."""
    where = source.rpartition(":")[0]
    if "site-packages" in file.parts:
        return None
    return file.parent if where.endswith(".py") else file.parents[where.count(".") + (file.stem == "__init__")]


def _code(file: Path, root: Path | None, seen: set[Path]) -> list[str]:
    """Hashes of a file and of its neighbours that it imports, without their comments."""
    if file in seen:
        return []
    seen.add(file)
    if root is None or file.suffix != ".py":
        return content_hashes(file)
    try:
        tree = ast.parse(file.read_bytes())
    except SyntaxError as error:
        raise DprimeError(f"{file}, line {error.lineno}: {error.msg}.") from None
    modules: list[Path] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules += [root.joinpath(*each.name.split(".")) for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = (file.parents[node.level - 1] if node.level else root).joinpath(*(node.module or "").split("."))
            modules += [base, *(base / each.name for each in node.names)]
    imported = [each for module in modules for each in (Path(f"{module}.py"), module / "__init__.py") if each.is_file()]
    return [digest(syntax_as_data(tree)), *(code for each in imported for code in _code(each, root, seen))]
