"""What all sections of the settings share."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from dprime.core.plugins import source_file


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    # On the command line 1e3 arrives as text, which pydantic takes for a real number but not for a whole one.
    return float(value) if isinstance(value, str) and re.fullmatch(r"\d+\.?\d*[eE]\+?\d+", value) else value


Whole = Annotated[int, BeforeValidator(_number)]
Real = Annotated[float, BeforeValidator(_number)]
Positive = Annotated[Real, Field(gt=0)]
NonNegative = Annotated[Real, Field(ge=0)]
Count = Annotated[Whole, Field(ge=1, le=100_000_000)]
Images = Annotated[Whole, Field(ge=4, le=100_000_000)]
Text = Annotated[str, BeforeValidator(lambda value: str(value) if type(value) in (int, float) else value)]
# Names become columns and parts of paths.
Name = Annotated[Text, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$")]
RegionName = Annotated[Text, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,39}$")]  # it is in no dotted key


def _is_source(source: str) -> str:
    source_file(source)
    return source


def _rises(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] >= pair[1]:
        raise ValueError("must be [low, high]")
    return pair


Source = Annotated[str, AfterValidator(_is_source)]
Span = Annotated[tuple[Real, Real], AfterValidator(_rises)]


def listed(value: Any) -> Any:
    """One value stands for a list of it."""
    return value if isinstance(value, list) else [value]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise PydanticCustomError("unknown_key", "unknown key", {"key": key, "valid": list(cls.model_fields)})
        if not isinstance(data, dict):
            return data
        for key, value in data.items():
            if isinstance(value, dict) and key not in ("options", "columns"):
                _refuse_lookalikes(key, value)
        # A mapping whose entries are all commented out reads as null.
        return {
            key: value for key, value in data.items() if not (value is None and cls.model_fields[key].default_factory)
        }


def _refuse_lookalikes(key: str, entries: dict[Any, Any]) -> None:
    """Names become file names, in which some systems do not tell capitals from small letters."""
    seen: dict[str, Any] = {}
    for name in entries:
        if (other := seen.setdefault(str(name).lower(), name)) != name and isinstance(entries[name], dict):
            raise ValueError(f"under {key}, the names {other} and {name} differ only in capitals")


class OwnCode(Section):
    kind: Literal["python"]
    source: Source
    """`file.py:name` or `module:name`."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Its keyword arguments."""
