"""How the settings name a set of a user's images."""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, model_validator

from dprime.core.settings import Count, Section, Text, Whole
from dprime.io.image_files import open_stack, stack_files
from dprime.io.stack import Stack


def _exists(path: Path) -> Path:
    if not path.exists():
        raise ValueError("there is no such file or folder")
    return path


def split_path(text: str) -> dict[str, str]:
    """`file.h5:name[10:40]` as a path, a dataset and slices, unless a file has that very name."""
    if Path(text).exists():
        return {"path": text}
    if found := re.fullmatch(r"(.+)\[([\d:-]+|middle|all)\]", text):
        return split_path(found[1]) | {"slices": found[2]}
    for colon in reversed([*re.finditer(":", text)]):
        if colon.start() and Path(path := text[: colon.start()]).exists():
            return {"path": path, "dataset": text[colon.end() :]}
    return {"path": text}


class StackFile(Section):
    """A set of images. A path alone, or `path:dataset[slices]`, stands for one."""

    path: Annotated[Path, AfterValidator(_exists)]
    """A file, a Zarr store, or a folder of images."""
    dataset: Text | None = None
    """The array's name, or the [DICOM series and echo](own-images.md#dicom), where there are several."""
    slices: Text | None = None
    """Which slices of each volume: a number, a range such as `10:40`, `middle` or `all`."""
    case_axis: Whole | None = Field(None, ge=-8, le=8)
    """The axis that counts the cases, from 0, where the shape leaves that open."""
    shape: list[Count] | None = Field(None, min_length=2, max_length=3)
    """Rows and columns of one image in a headerless file."""
    dtype: str | None = None
    """Its type, such as float32, or >i2 for big-endian."""

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, data: Any) -> Any:
        return split_path(str(data)) if isinstance(data, str | Path) else data

    def open(self, *, orient: bool = True) -> Stack:
        return open_stack(**dict(self), orient=orient)

    def files(self) -> list[Path]:
        return stack_files(self.path)
