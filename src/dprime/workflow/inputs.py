"""What a step's settings must say of users' files, so that a change in one reruns the step."""

import ast
import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from dprime.core.digest import digest
from dprime.core.plugins import source_file
from dprime.errors import DprimeError
from dprime.io.records import Settings
from dprime.workflow.fingerprint import plain


def stamp(files: Iterable[Path]) -> str:
    """Of many or large files, by size and date: reading them at each start would take too long."""
    return digest([[file.name, file.stat().st_size, file.stat().st_mtime_ns] for file in files])


def with_files(component: Settings, role: str) -> Settings:
    """A background's, signal's, restorer's or observer's settings, with a hash of any code and files they name."""
    hashes = [
        _content(file) for key in ("file", "weights") if component.get(key) for file in _with_data(component[key])
    ]
    if component["kind"] == "python":
        code = source_file(component["source"]).resolve()
        hashes += sorted(_code(code, _root(component["source"], code), set()))
        component = component | {"kind": f"python_{role}"}
    return component | {"files": digest(hashes)} if hashes else component


def _with_data(name: str) -> list[Path]:
    """ONNX may keep its weights beside the model, as model.onnx.data or model.onnx_data."""
    file = Path(name)
    return [file, *(other for end in (".data", "_data") if (other := Path(name + end)).is_file())]


def _content(file: Path) -> str:
    return _hashed(file.resolve(), stamp([file]))


@cache
def _hashed(file: Path, _stamp: str) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def _root(source: str, file: Path) -> Path | None:
    """The folder in which its own imports are found. An installed package's are too many to follow."""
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
        return [_content(file)]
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
    return [digest(plain(tree)), *(code for each in imported for code in _code(each, root, seen))]
