"""What all sections of the settings share."""

import re
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from dprime.core.messages import describe
from dprime.errors import DprimeError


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


def _not_zero(value: float) -> float:
    if not value:
        raise ValueError("it must not be 0")
    return value


def _rises(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] >= pair[1]:
        raise ValueError("must be [low, high]")
    return pair


NotZero = Annotated[Real, AfterValidator(_not_zero)]
Span = Annotated[tuple[Real, Real], AfterValidator(_rises)]


def listed(value: Any) -> Any:
    """One value stands for a list of it."""
    return list(value) if isinstance(value, list | tuple) else [value]


if TYPE_CHECKING:  # editors and type checkers then see each section's fields as its arguments
    from pydantic._internal._model_construction import ModelMetaclass as _PlainErrors
else:

    class _PlainErrors(type(BaseModel)):
        """A section that is made from Python refuses a bad value in the same words as in a file of settings."""

        def __call__(cls, *values: Any, **settings: Any) -> Any:
            try:
                return super().__call__(*values, **settings)
            except ValidationError as error:
                raise DprimeError(describe(error.errors()[0], settings).removeprefix("'': ")) from None


class Section(BaseModel, metaclass=_PlainErrors):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, validate_default=True, use_attribute_docstrings=True)

    def replace(self, **changes: Any) -> Self:
        """A new one with some settings changed."""
        return type(self)(**dict(self) | changes)

    def __iter__(self) -> Any:
        """Its settings, without whatever it has computed from them and kept."""
        return ((name, getattr(self, name)) for name in type(self).model_fields)

    def __getstate__(self) -> dict[Any, Any]:
        return super().__getstate__() | {"__dict__": dict(self)}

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
