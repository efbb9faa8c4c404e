"""Short hashes of settings and of code, for names that must change when those do."""

import ast
import hashlib
import json
from typing import Any

from pydantic_core import to_jsonable_python


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=to_jsonable_python).encode()).hexdigest()[:10]


def syntax_as_data(node: Any) -> Any:
    """A syntax tree's text, from `ast.dump` or `ast.unparse`, varies with Python's version. This does not."""
    if isinstance(node, ast.AST):
        fields = {name: value for name, value in ast.iter_fields(node) if value is not None and value != []}
        return [type(node).__name__, {name: syntax_as_data(value) for name, value in fields.items()}]
    return [syntax_as_data(each) for each in node] if isinstance(node, list) else repr(node)
