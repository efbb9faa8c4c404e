"""Arrays in formats for volumes: MetaImage, NRRD and NIfTI. Axes are slices, rows and columns."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock
from typing import Any

import numpy as np

from dprime.errors import DprimeError
from dprime.io.arrays import Array, Index, grey

CUT_SHORT = re.compile(rb".*(not read completely|Read failed|cannot open).*", re.IGNORECASE)
NIFTI_MILLIMETRES = {"meter": 1000.0, "mm": 1.0, "micron": 0.001, "unknown": 1.0}
LARGE_FILE = 2**22  # bytes

_STANDARD_ERROR = Lock()  # a process has one, so threads take turns to watch it


@contextmanager
def _watched() -> Iterator[None]:
    """ITK prints some failures to read, and then returns whatever was in memory."""
    with _STANDARD_ERROR, TemporaryFile() as printed:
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
    if reader.GetNumberOfComponents() == 2:
        raise DprimeError("it has two values a pixel, as complex images do. Of complex ones, save a magnitude.")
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

    directions = np.zeros((len(shape), max(3, len(shape))))
    directions[:, : len(shape)] = np.reshape(reader.GetDirection(), (len(shape), -1)).T
    is_placed = any(reader.GetOrigin()) or (directions.diagonal() != 1).any()
    return Array(shape, read, "first", reader.GetSpacing()[::-1], directions[::-1, :3].tolist() if is_placed else ())


def nifti(path: Path, dataset: str | None) -> Array:
    """By NiBabel, because ITK reads a NaN as 0, and what a truncated file lacks too."""
    import nibabel

    # A compressed file that is closed between two parts is unpacked from its start each time.
    stays_open = path.suffix == ".gz" and path.stat().st_size > LARGE_FILE
    image: Any = nibabel.load(path, mmap=False, keep_file_open=stays_open)
    millimetres = NIFTI_MILLIMETRES[image.header.get_xyzt_units()[0]]
    spacing = [millimetres * float(each) for each in image.header.get_zooms()]
    directions = np.zeros((len(image.shape), 3))
    directions[:3] = (image.affine[:3, :3].T * [-1, -1, 1])[: len(directions)]  # NIfTI's x and y oppose DICOM's
    return Array(
        image.shape[::-1],
        lambda index: image.dataobj[index[::-1]].T,
        "first",
        spacing[::-1],
        directions[::-1].tolist() if _is_placed(image) else (),
    )


def _is_placed(image: Any) -> bool:
    """Whether a NIfTI file's affine says how it lies in a patient.

    NiBabel needs an affine to save an array, so people give the identity, or just the voxel size. ITK's stand-in is
    the same in DICOM's coordinates. Neither says anything about the patient.
    """
    if not (image.header["sform_code"] or image.header["qform_code"]):
        return False
    signs = np.sign(image.affine)
    return not any(np.array_equal(signs, np.diag(each)) for each in ([1, 1, 1, 1], [-1, -1, 1, 1]))
