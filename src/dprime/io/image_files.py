"""Open a user's images, in any of the field's formats."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dprime.core.arrays import as_array
from dprime.errors import DprimeError
from dprime.io.arrays import Array, hdf5, mat, npy, npz, raw, zarr_array
from dprime.io.dicom import dicom, dicom_stack, is_dicom
from dprime.io.pictures import png, tiff
from dprime.io.stack import Stack, joined, reading, stack_from
from dprime.io.volumes import data_files, itk, nifti

Reader = Callable[[Path, str | None], Array]

RAW = (".raw", ".bin", ".dat", ".img")
FORMATS: dict[tuple[str, ...], Reader] = {
    (".npy",): npy,
    (".npz",): npz,
    (".h5", ".hdf5", ".hdf", ".he5"): hdf5,
    (".mat",): mat,
    (".tif", ".tiff"): tiff,
    (".png",): png,
    (".mhd", ".mha", ".nrrd"): itk,
    (".nii", ".nii.gz"): nifti,
    (".dcm", ".ima", ".dicom"): dicom,
}


def open_stack(
    path: Path | str,
    *,
    dataset: str | None = None,
    slices: str | None = None,
    case_axis: int | None = None,
    shape: Sequence[int] | None = None,
    dtype: str | None = None,
    orient: bool = True,
) -> Stack:
    """Open images in any [format that dprime reads](own-images.md#files), without reading them yet.

    What a file leaves open is asked for in an error, and not guessed.

    Args:
        path: A file, a Zarr store, or a folder. A folder's files come in the order of their numbers or, for DICOM, of
            their positions.
        dataset: Which array of the file, or which DICOM series and echoes.
        slices: Which slices of each volume: `"10:40"`, `"7"`, `"middle"` or `"all"`.
        case_axis: The axis that counts the images, from 0.
        shape: For a headerless file, the rows and columns of one image.
        dtype: For a headerless file, its type, such as `"<i2"`.
        orient: Whether images that state how they lie in the patient come as DICOM viewers show them.

    Returns:
        A stack. Its `read(start, stop)` returns an array of shape (images, rows, columns).

    Examples:
        >>> import tempfile
        >>> import numpy as np
        >>> import dprime as dp
        >>> path = f"{tempfile.mkdtemp()}/scans.npy"
        >>> np.save(path, np.zeros((10, 16, 16)))
        >>> dp.open_stack(path).read(0, 3).shape
        (3, 16, 16)
    """
    path = Path(path)

    def one(file: Path) -> Stack:
        name = f"{file}:{dataset}" if dataset else str(file)
        with reading(name):
            if reader := zarr_array if file.is_dir() else _reader(file):
                return stack_from(name, reader(file, dataset), case_axis, orient=orient)
            if shape is None or dtype is None:
                known = ", ".join(suffixes[0] for suffixes in FORMATS)
                raise DprimeError(f"it is none of {known}. If it is headerless, give --shape and --dtype.")
            return stack_from(name, raw(file, shape, dtype), 0)

    with reading(str(path)):
        if not path.exists():
            raise DprimeError("there is no such file or folder.")
        is_folder = path.is_dir() and not any((path / mark).exists() for mark in ("zarr.json", ".zarray", ".zgroup"))
        files = _members(path) if is_folder else [path]
        reader = _reader(files[0]) if files[0].is_file() else None
        if reader is dicom:
            stack = dicom_stack(str(path), files, dataset, orient=orient)
        elif len(files) == 1:
            stack = one(files[0])
        else:
            stack = joined(str(path), [one(file) for file in files])
            stack = replace(stack, is_of_volume_files=reader in (itk, nifti) and len(stack) > len(files))
    return stack if slices is None else stack.sliced(str(slices))


def stack_of(images: Any, name: str) -> Stack:
    """Images in memory, cases first: an array, or a tensor of any type and on any device."""
    with reading(name):
        return stack_from(name, Array.of(as_array(images)), 0)


def read_whole(path: Path) -> tuple[NDArray[Any], tuple[float, ...]]:
    """One image or volume as it is stored, slowest axis first, and each axis's spacing in mm if the file has one."""
    with reading(str(path)):
        array = (_reader(path) or itk)(path, None)
        values = np.asarray(array.read((slice(None),) * len(array.shape)))
        if values.dtype.kind not in "buif":
            raise DprimeError(f"its values are {values.dtype}, not real numbers.")
        if not np.isfinite(values).all():
            raise DprimeError(f"it has a NaN or infinite value at {np.argwhere(~np.isfinite(values))[0].tolist()}.")
    return values, tuple(array.spacing)


def stack_files(path: Path | str) -> list[Path]:
    """Every file whose change could change the stack."""
    path = Path(path)
    if path.is_dir():
        return sorted(file for file in path.rglob("*") if file.is_file() and file.name != ".DS_Store")
    with reading(str(path)):
        return [path, *data_files(path)] if path.suffix.lower() == ".mhd" else [path]


def _reader(file: Path) -> Reader | None:
    known = (reader for suffixes, reader in FORMATS.items() if file.name.lower().endswith(suffixes))
    return next(known, None) or (dicom if is_dicom(file) else None)


def _members(folder: Path) -> list[Path]:
    """The folder's images, with 2 before 10."""
    files = [file for file in folder.iterdir() if file.is_file() and file.name[0] != "." and file.name != "DICOMDIR"]
    readers = {file: _reader(file) for file in files}
    found = [file for file in files if readers[file]] or [file for file in files if file.suffix.lower() in RAW]
    if not found:
        raise DprimeError("the folder holds no images. Folders within it are not searched.")
    if other := next((file for file in found if readers[file] is not readers[found[0]]), None):
        raise DprimeError(f"the folder mixes formats, as in {found[0].name} and {other.name}. Keep one set a folder.")
    # A file cut short before its mark, or a picture in a lossy format, would otherwise be left out unseen.
    suffixes = {file.suffix.lower() for file in found} | {".jpg", ".jpeg", ".bmp"}
    if lost := sorted({file for file in files if file.suffix.lower() in suffixes} - {*found}):
        raise DprimeError(f"{lost[0].name} is damaged, or not in the format of the other images.")
    return sorted(found, key=lambda file: (re.sub(r"\d+", lambda digits: digits[0].zfill(30), file.name), file.name))
