"""Users' own code, named as `file.py:name` or `module:name`."""

import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from dprime.errors import DprimeError


def source_file(source: str) -> Path:
    """The file that defines `source`. It is not run."""
    where, _, name = source.rpartition(":")
    if not where or not name.isidentifier():
        raise DprimeError(f"{source!r} is not of the form file.py:name or module:name.")
    if where.endswith(".py"):
        if not Path(where).is_file():
            raise DprimeError(f"There is no file {where}.")
        return Path(where)
    try:
        spec = find_spec(where)
    except (ImportError, ValueError):
        spec = None
    if spec is None or spec.origin is None:
        raise DprimeError(f"No module {where!r} is installed. For a file, write {where}.py:{name}.")
    return Path(spec.origin)


def load(source: str) -> Any:
    """The object that `source` names. A file may import its neighbours, as it could if it were run."""
    where, _, name = source.rpartition(":")
    file = source_file(source).resolve()
    if not where.endswith(".py"):
        module = import_module(where)
    elif (module := sys.modules.get(key := f"{file.stem} in {file.parent}".replace(".", "_"))) is None:  # type: ignore[assignment]
        spec = spec_from_file_location(key, file)
        assert spec and spec.loader
        sys.path.append(str(file.parent))
        module = sys.modules[key] = module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[key]
            raise
    if "torch" in sys.modules:  # users' code often turns TF32 on as it loads
        import_module("dprime.core.devices").turn_off_tf32()
    if not hasattr(module, name):
        raise DprimeError(f"{where} defines no {name!r}.")
    return getattr(module, name)
