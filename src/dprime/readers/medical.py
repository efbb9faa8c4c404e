"""Arrays in medical formats: MetaImage, NIfTI and DICOM. Axes are slices, rows and columns."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from dprime.errors import DprimeError
from dprime.readers.arrays import Array, Index, chosen, grey

CUT_SHORT = re.compile(rb".*(not read completely|Read failed|cannot open).*", re.IGNORECASE)


@contextmanager
def _watched() -> Iterator[None]:
    """ITK prints some failures to read, and then returns whatever was in memory."""
    with TemporaryFile() as printed:
        terminal = os.dup(2)
        os.dup2(printed.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(terminal, 2)
            os.close(terminal)
            printed.seek(0)
            if failure := CUT_SHORT.search(printed.read()):
                raise OSError(failure[0].decode(errors="replace"))


def _header(path: Path) -> list[str]:
    """A MetaImage header's lines, up to its data if they follow."""
    with path.open("rb") as file:
        return file.read(2**24 if path.suffix.lower() == ".mhd" else 4096).decode(errors="replace").splitlines()


def data_files(header: Path) -> list[Path]:
    """The files that a MetaImage header names: one, a list, or a pattern with its first, last and step."""
    lines = _header(header)
    for number, line in enumerate(lines):
        key, _, value = (part.strip() for part in line.partition("="))
        if key == "ElementDataFile":
            names = [] if value.upper() == "LOCAL" else lines[number + 1 :] if value.startswith("LIST") else [value]
            if pattern := re.fullmatch(r"(.*%\S*) +(\d+) +(\d+)(?: +(\d+))?", value):
                first, last, step = map(int, pattern.groups("1")[1:])
                names = [pattern[1] % index for index in range(first, min(last, first + 10**6) + 1, step)]
            return [header.parent / name.strip() for name in names if name.strip()]
    raise DprimeError("the header has no ElementDataFile.")


def itk(path: Path, dataset: str | None) -> Array:
    import SimpleITK as sitk

    reader = sitk.ImageFileReader()
    reader.SetFileName(str(path))
    with _watched():
        reader.ReadImageInformation()
    shape = reader.GetSize()[::-1]
    is_meta = path.suffix.lower() in (".mhd", ".mha")
    files = data_files(path) if is_meta else []
    packed = not is_meta or any(re.match(r"CompressedData *= *T", line, re.IGNORECASE) for line in _header(path))
    for file in files:
        if not file.is_file():
            raise DprimeError(f"its data file {file.name} is missing.")
        if not packed and file.stat().st_size < max(other.stat().st_size for other in (files[0], files[-1])):
            raise DprimeError(f"its data file {file.name} is truncated.")

    def values() -> Any:
        with _watched():
            array = sitk.GetArrayFromImage(reader.Execute())
        return grey(array) if reader.GetNumberOfComponents() > 1 else array

    whole = cache(values)

    def read(index: Index) -> Any:
        if len(shape) < 3 or 1 in shape:
            return values()[index]
        if packed or len(files) > 1:  # ITK can read parts only of one plain file
            return whole()[index]
        spans = [range(size)[part] for size, part in zip(shape, index, strict=True)][::-1]
        reader.SetExtractIndex([span.start for span in spans])
        reader.SetExtractSize([len(span) for span in spans])
        return values()

    spacing = reader.GetSpacing()[::-1]
    return Array(shape, read, "first", () if {*spacing} == {1} else spacing)  # 1 is what an unset spacing reads as


def nifti(path: Path, dataset: str | None) -> Array:
    """By NiBabel, because ITK reads a NaN as 0."""
    import nibabel

    image: Any = nibabel.load(path, mmap=False, keep_file_open=path.suffix == ".gz")
    spacing = [float(each) for each in image.header.get_zooms()[::-1]]
    return Array(
        image.shape[::-1], lambda index: image.dataobj[index[::-1]].T, "first", () if {*spacing} == {1} else spacing
    )


def is_dicom(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(132)[128:] == b"DICM"


def dicom(path: Path, dataset: str | None) -> Array:
    """With its own rescale slope and intercept applied."""
    array = itk(path, None)
    array.cases = "pages"
    return array


def series(folder: Path, files: list[Path], dataset: str | None) -> list[Path]:
    """The files of one series, by position along its normal, or else by instance number."""
    import SimpleITK as sitk

    with _watched():
        found = {
            name: [Path(file) for file in sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder), name)]
            for name in sitk.ImageSeriesReader.GetGDCMSeriesIDs(str(folder))
        }
    listed = {file.name for members in found.values() for file in members}
    if lost := [file for file in files if file.name not in listed]:
        raise DprimeError(f"{lost[0].name} is truncated, damaged or not an image.")
    sizes = {name: (len(members), *dicom(members[0], None).shape[1:]) for name, members in found.items()}
    return [folder / file.name for file in found[chosen({**sizes}, dataset, "series")]]
