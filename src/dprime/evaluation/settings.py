"""Settings of users' own images."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, FilePath, model_validator

from dprime.core.settings import Count, Name, Positive, Real, RegionName, Section, Text, Whole
from dprime.observers.settings import Reader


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


def _not_zero(value: float) -> float:
    if not value:
        raise ValueError("it must not be 0")
    return value


NotZero = Annotated[Real, AfterValidator(_not_zero)]


class Scale(Section):
    offset: Real = 0
    """The grey level is slope x stored value + offset."""
    slope: NotZero = 1
    """See `offset`."""
    pixel: Positive | None = None
    """The pixel size in mm, if the files lack it or have it wrong."""


class OwnVersion(Scale):
    absent: StackFile
    present: StackFile
    cases: FilePath | None = None
    """A table with a row for each image, in order within each class: its `label`, and its `case` or its place."""
    columns: dict[str, str] = Field(default_factory=dict)
    """That table's column for each [role](tables.md#columns) that its name does not tell, as `{patient: MRN}`."""
    positive: Text | None = None
    """Its label that means present, where the labels leave that open."""


class Place(Section):
    centres: list[tuple[Real, Real]] = Field(default_factory=list, max_length=1000)
    """Row and column, from 0, of each place that holds the signal in every present image. If each image has it
    elsewhere, give the places in `cases` instead. By default, the image's centre."""
    size: Annotated[Whole, Field(ge=2, le=1024)] | None = None
    """The region's side, in pixels of the first version. By default, the whole image."""
    disc: Annotated[Positive, Field(ge=0.5)] | None = None
    """The known signal is a disc of this diameter, in the same pixels."""
    contrast: NotZero | None = None
    """The disc's grey level over its background's: negative for a dark one."""
    learn_signal: bool = False
    """Take the signal's shape from the training images. A known one then only places and sizes the channels."""

    @model_validator(mode="after")
    def _check_place(self) -> Self:
        if len(self.centres) > 1 and not self.size:
            raise ValueError("several centres need a size")
        if self.contrast and not self.disc:
            raise ValueError("a contrast needs a disc")
        return self


class OwnRegion(Place):
    signal: StackFile | None = None
    """An image of the known signal, as large as the region or as the first version's images."""

    @model_validator(mode="after")
    def _check_signal(self) -> Self:
        if self.signal and self.disc:
            raise ValueError("give the signal as an image or as a disc, not both")
        return self


class OwnImages(Section):
    kind: Literal["images"]
    versions: dict[Name, OwnVersion] = Field(min_length=1)
    regions: dict[RegionName, OwnRegion] = Field({"whole": OwnRegion()}, min_length=1)
    paired: bool = False
    """The versions show the same cases, in the same order."""
    reference: Name | None = None
    """The version against which MSE, PSNR and SSIM are measured. It may have one noise-free image a class."""
    data_range: Positive | None = None
    """The data range of PSNR and SSIM."""

    @model_validator(mode="after")
    def _check_reference(self) -> Self:
        if self.reference and self.reference not in self.versions:
            raise ValueError(f"the reference must be one of the versions: {', '.join(self.versions)}")
        if self.reference and not self.data_range:
            raise ValueError("a reference needs data_range, the range of grey levels that PSNR and SSIM assume")
        return self


class Decision(Section):
    """What `evaluate` is told, and a study has elsewhere."""

    paired: bool
    margin: Positive = Field(lt=1)
    seed: Whole = Field(ge=0)


class Readers(Section):
    observer: Annotated[Reader, Field(discriminator="kind")]
