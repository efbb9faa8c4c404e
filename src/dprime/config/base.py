"""What all sections of the settings share."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from dprime.plugins import source_file


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


Whole = Annotated[int, BeforeValidator(_not_boolean)]
Real = Annotated[float, BeforeValidator(_not_boolean)]
Positive = Annotated[Real, Field(gt=0)]
NonNegative = Annotated[Real, Field(ge=0)]
Count = Annotated[Whole, Field(ge=1, le=100_000_000)]
Images = Annotated[Whole, Field(ge=4, le=100_000_000)]
# Names become columns and parts of paths.
Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")]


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
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise PydanticCustomError("unknown_key", "unknown key", {"key": key, "valid": list(cls.model_fields)})
        return data


class OwnCode(Section):
    kind: Literal["python"]
    source: Source
    """`file.py:name` or `module:name`."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Its keyword arguments."""
