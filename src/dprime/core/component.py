"""A component is one typed class: its settings, its sentence for the methods paragraph, and its behaviour."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import is_dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import Field, PlainValidator
from pydantic_core import PydanticCustomError, core_schema

from dprime.core.digest import digest
from dprime.core.plugins import load, source_file
from dprime.core.settings import Section
from dprime.core.user_files import code_hashes


class Component(Section):
    """A background, signal, system, restorer or observer. Its module imports torch only where it computes."""

    kind: str

    def describe(self) -> str:
        """What it is, in words for the methods paragraph."""
        return self.kind.replace("_", " ")

    def describe_details(self) -> list[str]:
        """Further sentences for the methods paragraph, with whatever else it takes to make the same component."""
        return []

    def caveats(self) -> list[str]:
        """What a reader of the report must know about it, such as that it is a stand-in."""
        return []

    def file_hashes(self) -> list[str]:
        """Of the user's files that it reads. A run computes its work again when one of them changes."""
        return []

    @cached_property
    def file_key(self) -> str:
        return digest(self.file_hashes())


def _is_source(source: Any) -> Any:
    if not callable(source):
        source_file(str(source))
    return source


class UserCode(Component):
    kind: Literal["python"] = "python"
    source: Annotated[str | Callable[..., Any], PlainValidator(_is_source)]
    """`file.py:name` or `module:name`. From Python, it may be the function or class itself."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Its keyword arguments."""

    @property
    def source_name(self) -> str:
        if isinstance(self.source, str):
            return self.source
        return getattr(self.source, "__name__", type(self.source).__name__)

    @cached_property
    def loaded(self) -> Any:
        """What `source` names."""
        return load(self.source) if isinstance(self.source, str) else self.source

    def describe(self) -> str:
        return f"the authors' own {self.source_name}"

    def file_hashes(self) -> list[str]:
        return code_hashes(self.source_name)


class Kinds[Kind: Component]:
    """The classes that one place in the settings may hold, by their `kind`. Annotate that place's type with it."""

    def __init__(self, *classes: type[Kind], default: str | None = None) -> None:
        self.classes: dict[str, type[Kind]] = {each.model_fields["kind"].default: each for each in classes}
        self.default = default

    def parse(self, settings: Any) -> Kind:
        """The component that a mapping of settings describes."""
        if type(settings) in self.classes.values():
            return settings
        if not isinstance(settings, dict):
            raise PydanticCustomError("dict_type", "must be a mapping")
        if (kind := settings.get("kind", self.default)) is None:
            raise PydanticCustomError("missing_kind", "has no kind")
        if not isinstance(kind, str) or kind not in self.classes:
            raise PydanticCustomError("unknown_kind", "unknown kind", {"kind": kind, "valid": list(self.classes)})
        return self.classes[kind].model_validate(settings)

    def from_record(self, settings: Mapping[str, Any]) -> Kind:
        """From settings that a run stored. Version 0.1 called the kind `python` by its role, and added some keys."""
        component = self.classes["python" if settings["kind"].startswith("python") else settings["kind"]]
        return component(**{key: settings[key] for key in settings.keys() & component.model_fields.keys() - {"kind"}})

    def __get_pydantic_core_schema__(self, *_: object) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(self.parse)


def components_in(value: Any) -> Iterator[Component]:
    """All that are anywhere within settings."""
    if isinstance(value, Component):
        yield value
    if isinstance(value, Section):
        value = dict(value)
    elif is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        for part in value.values():
            yield from components_in(part)
