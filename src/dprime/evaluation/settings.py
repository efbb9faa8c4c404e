"""Settings of users' images."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, FilePath, model_validator

from dprime.core.component import Component
from dprime.core.settings import Name, NotZero, Positive, Real, RegionName, Section, Text, Whole
from dprime.core.user_files import stamp
from dprime.io.stack_file import StackFile


class Scale(Section):
    offset: Real = 0
    """The grey level is slope x stored value + offset."""
    slope: NotZero = 1
    """See `offset`."""
    pixel: Positive | None = None
    """The pixel size in mm, if the files lack it or have it wrong."""


class VersionFiles(Scale):
    absent: StackFile
    present: StackFile | None = None
    """If null, the signal is [inserted](own-scans.md#lesion-free-images-alone) into the absent images."""
    dose: Positive | None = None
    """In any unit, the same for all versions. Those of one dose are compared."""
    name: Name | None = None
    """What it shares with its other doses, such as `fbp`. If null, its key."""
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
    size: Annotated[Positive, Field(le=1024)] | None = None
    """The region's side, in pixels of the first version. By default, the whole image."""
    disc: Positive | None = None
    """The known signal is a disc of this diameter, in the same pixels."""
    unit: Literal["pixel", "mm"] = "pixel"
    """Of those three, and of the places in `cases`. Places in mm count from the middle of the first pixel."""
    contrast: NotZero | None = None
    """The disc's grey level over its background's: negative for a dark one."""
    learn_signal: bool = False
    """Take the signal's shape from the training images. A known one then only places and sizes the channels."""

    @model_validator(mode="after")
    def _check_place(self) -> Self:
        if self.unit == "pixel" and self.size and (self.size < 2 or self.size % 1):
            raise ValueError(f"size must be a whole number of pixels, 2 or more, not {self.size:g}")
        if self.unit == "pixel" and self.disc and self.disc < 0.5:
            raise ValueError(f"disc must be 0.5 pixels or more, not {self.disc:.3g}")
        if len(self.centres) > 1 and not self.size:
            raise ValueError("several centres need a size")
        if self.contrast and not self.disc:
            raise ValueError("a contrast needs a disc")
        return self


class RegionSettings(Place):
    signal: StackFile | None = None
    """An image of the known signal, as large as the region or as the first version's images."""

    @model_validator(mode="after")
    def _check_signal(self) -> Self:
        if self.signal and self.disc:
            raise ValueError("give the signal as an image or as a disc, not both")
        return self


class ImagesTask(Component):
    kind: Literal["images"] = "images"
    versions: dict[Name, VersionFiles] = Field(min_length=1)
    regions: dict[RegionName, RegionSettings] = Field(default={"whole": RegionSettings()}, min_length=1)
    truth: StackFile | None = None
    """A noise-free image of a phantom. Its inserts become the regions, with the `size` and `unit` of the one given."""
    mask: StackFile | None = None
    """Where an inserted signal may lie: its pixels that are not 0. One image for all, or one for each."""
    paired: bool = False
    """The versions of one dose show the same cases, in the same order."""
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

    def file_hashes(self) -> list[str]:
        stacks = [stack for each in self.versions.values() for stack in (each.absent, each.present) if stack]
        stacks += [each.signal for each in self.regions.values() if each.signal]
        stacks += [each for each in (self.truth, self.mask) if each]
        tables: list[Path] = [each.cases for each in self.versions.values() if each.cases]
        return [stamp([*(file for stack in stacks for file in stack.files()), *tables])]


class Decision(Section):
    """What `evaluate` is told, and a study has elsewhere."""

    paired: bool
    margin: Positive = Field(lt=1)
    seed: Whole = Field(ge=0)
