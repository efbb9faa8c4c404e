"""A user's set of images, in any of the field's formats, read a part at a time."""

import math
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dprime.errors import DprimeError
from dprime.readers.arrays import Array, hdf5, mat, npy, npz, png, raw, tiff, zarr_array
from dprime.readers.medical import data_files, dicom, is_dicom, itk, nifti, series

Images = NDArray[np.float32]
LARGEST_IMAGE = 2**28  # pixels
PART = 2**21  # pixels read at a time
RAW = (".raw", ".bin", ".dat", ".img")
FORMATS: dict[tuple[str, ...], Callable[[Path, str | None], Array]] = {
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


@dataclass
class Stack:
    name: str  # what messages call it
    count: int
    shape: tuple[int, int]  # of one image: rows, columns
    pixel: float | None  # the spacing that the file states, if its pixels are square
    _read: Callable[[int, int], Images]

    def __len__(self) -> int:
        return self.count

    def read(self, start: int, stop: int) -> Images:
        """Images `start` to `stop`, as in a slice: (images, rows, columns), all finite."""
        start, stop, _ = slice(start, stop).indices(self.count)
        return self._read(start, stop) if start < stop else np.empty((0, *self.shape), np.float32)

    def parts(self) -> Iterator[Images]:
        """All the images, a few megabytes at a time."""
        step = max(1, PART // math.prod(self.shape))
        return (self.read(start, start + step) for start in range(0, self.count, step))


def open_stack(
    path: Path | str,
    *,
    dataset: str | None = None,
    case_axis: int | None = None,
    shape: Sequence[int] | None = None,
    dtype: str | None = None,
) -> Stack:
    """A file, a Zarr store, or a folder of files in the order of their numbers (DICOM: of their positions).

    `dataset` picks an array, or a DICOM series. `case_axis` counts from 0. A headerless file needs the `shape`
    of one image and its `dtype`, such as "<i2". What the file leaves open is asked for, not guessed.
    """
    path = Path(path)

    def one(file: Path) -> Stack:
        name = f"{file}:{dataset}" if dataset and not is_series else str(file)
        with _reading(name):
            if file.is_dir():
                return _stack(name, zarr_array(file, dataset), case_axis)
            if reader := _reader(file):
                return _stack(name, reader(file, dataset), case_axis)
            if shape is None or dtype is None:
                known = ", ".join(suffixes[0] for suffixes in FORMATS)
                raise DprimeError(f"it is none of {known}. If it is headerless, give --shape and --dtype.")
            return _stack(name, raw(file, shape, dtype), 0)

    with _reading(str(path)):
        if not path.exists():
            raise DprimeError("there is no such file or folder.")
        is_folder = path.is_dir() and not any((path / mark).exists() for mark in ("zarr.json", ".zarray", ".zgroup"))
        files = _members(path) if is_folder else [path]
        if is_series := is_folder and _reader(files[0]) is dicom:
            files = series(path, files, dataset)
    return _joined(str(path), [one(file) for file in files]) if len(files) > 1 else one(files[0])


def stack_of(images: ArrayLike, name: str) -> Stack:
    """Images in memory, cases first."""
    with _reading(name):
        return _stack(name, Array.of(np.asarray(images)), 0)


def stack_files(path: Path | str) -> list[Path]:
    """Every file whose change could change the stack."""
    path = Path(path)
    if path.is_dir():
        return sorted(file for file in path.rglob("*") if file.is_file() and file.name != ".DS_Store")
    with _reading(str(path)):
        return [path, *data_files(path)] if path.suffix.lower() == ".mhd" else [path]


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except DprimeError as error:
        raise DprimeError(f"{name}: {error}") from None
    except ImportError:
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        cause = (str(error).strip().splitlines() or [type(error).__name__])[-1].strip()
        raise DprimeError(f"{name} cannot be read, and may be truncated or damaged: {cause}") from None


def _reader(file: Path) -> Callable[[Path, str | None], Array] | None:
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


def _case_axis(array: Array, stated: int | None) -> int | None:
    """None for a single image."""
    shape = array.shape
    long = [axis for axis, size in enumerate(shape) if size > 1]
    if len(long) not in (2, 3) or 0 in shape:
        raise DprimeError(f"its shape is {shape}, which is not a set of 2D images with one channel.")
    if len(long) == 2:
        return None
    if stated is not None:
        if not -len(shape) <= stated < len(shape) or stated % len(shape) not in long:
            raise DprimeError(f"the case axis cannot be {stated}: the shape is {shape}, and axes count from 0.")
        return stated % len(shape)
    # The axis that would leave square images, if just one does.
    square = [axis for axis in long if len({shape[other] for other in long if other != axis}) == 1]
    usual = long[-1] if array.cases == "last" else long[0]
    with_channel = len(shape) == 4 and shape[1] == 1  # (cases, 1, rows, columns)
    if array.cases == "pages" or square == [usual] or (with_channel and usual == 0):
        return usual
    if array.cases and len(square) != 1:
        return usual
    raise DprimeError(
        f"its shape is {shape}. Which axis counts the cases? Give --case-axis (case_axis): {long[0]} for "
        f"{shape[long[0]]} "
        f"cases, or {long[-1]} for {shape[long[-1]]}."
    )


def _stack(name: str, array: Array, stated_axis: int | None) -> Stack:
    axis = _case_axis(array, stated_axis)
    down, across = (other for other, size in enumerate(array.shape) if size > 1 and other != axis)
    shape = int(array.shape[down]), int(array.shape[across])
    if math.prod(shape) > LARGEST_IMAGE:
        raise DprimeError(f"its images of {shape[0]} x {shape[1]} are over the limit of {LARGEST_IMAGE:,} pixels.")

    def read(start: int, stop: int) -> Images:
        with _reading(name):
            index = tuple(slice(start, stop) if each == axis else slice(None) for each in range(len(array.shape)))
            values = np.asarray(array.read(index))
            if values.dtype.kind not in "buif":
                raise DprimeError(
                    f"its values are {values.dtype}, not real numbers. Of complex ones, save a magnitude."
                )
            with np.errstate(over="ignore"):
                images = np.array(np.moveaxis(values, axis or 0, 0), np.float32, order="C").reshape(-1, *shape)
            if not np.isfinite(images).all():
                image, row, column = np.argwhere(~np.isfinite(images))[0]
                raise DprimeError(
                    f"image {start + image}, row {row}, column {column} (from 0) is {images[image, row, column]}."
                )
            return images

    spacing = array.spacing
    pixel = (
        float(f"{spacing[down]:.6g}")
        if spacing and math.isclose(spacing[down], spacing[across], rel_tol=1e-3)
        else None
    )
    return Stack(name, 1 if axis is None else int(array.shape[axis]), shape, pixel, read)


def _joined(name: str, stacks: list[Stack]) -> Stack:
    first, starts = stacks[0], [0, *accumulate(map(len, stacks))]
    for other in stacks:
        if other.shape != first.shape:
            raise DprimeError(f"{other.name} has images of {other.shape}, but {first.name} has {first.shape}.")

    def read(start: int, stop: int) -> Any:
        among = range(bisect_right(starts, start) - 1, bisect_right(starts, stop - 1))
        return np.concatenate([stacks[i].read(max(0, start - starts[i]), stop - starts[i]) for i in among])

    return Stack(name, starts[-1], first.shape, first.pixel if len({s.pixel for s in stacks}) == 1 else None, read)
