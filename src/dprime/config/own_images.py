"""Settings of users' own images."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, model_validator

from dprime.config.base import Count, Section, Whole


def _exists(path: Path) -> Path:
    if not path.exists():
        raise ValueError("there is no such file or folder")
    return path


def split_dataset(text: str) -> dict[str, str]:
    """`file.h5:name` as a path and a dataset, unless a file has that very name."""
    path, _, dataset = text.rpartition(":")
    named = path and not Path(text).exists() and Path(path).exists()
    return {"path": path, "dataset": dataset} if named else {"path": text}


class StackFile(Section):
    """A set of images. A path alone, or `path:dataset`, stands for one."""

    path: Annotated[Path, AfterValidator(_exists)]
    """A file, a Zarr store, or a folder of images."""
    dataset: str | None = None
    """The array's name, or the DICOM series, where there are several."""
    case_axis: Whole | None = Field(None, ge=-8, le=8)
    """The axis that counts the cases, from 0, where the shape leaves that open."""
    shape: list[Count] | None = Field(None, min_length=2, max_length=3)
    """Rows and columns of one image in a headerless file."""
    dtype: str | None = None
    """Its type, such as float32, or >i2 for big-endian."""

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, data: Any) -> Any:
        return split_dataset(str(data)) if isinstance(data, str | Path) else data
