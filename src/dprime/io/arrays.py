"""Arrays in general-purpose files. Each library is imported when its format is met."""

import math
import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from dprime.errors import DprimeError

Index = tuple[slice, ...]


@dataclass
class Array:
    """The values in one file, with the axes as they are stored, and what the file says about those axes."""

    shape: tuple[int, ...]
    read: Callable[[Index], Any]
    # Where the format keeps its cases: first or last by custom, first for certain (pages), or anywhere.
    cases: Literal["first", "last", "pages"] | None = None
    spacing: Sequence[float] = ()  # along each axis, in mm
    directions: Sequence[Sequence[float]] = ()  # of each axis, in DICOM's patient coordinates
    unwritten: Any = None  # the value that the format gives for pixels that were never written

    @classmethod
    def of(cls, values: Any, cases: Literal["first", "last", "pages"] | None = None) -> "Array":
        return cls(tuple(values.shape), values.__getitem__, cases)


def grey(values: Any) -> Any:
    """The grey levels of pixels whose last axis is colour. Programs often save grey pictures in that form."""
    colours = values[..., : 3 if values.shape[-1] > 2 else 1]
    if (colours != colours[..., :1]).any():
        raise DprimeError("it is in colour. Save the grey values themselves.")
    return colours[..., 0]


def chosen(shapes: dict[str, Sequence[int]], dataset: str | None, what: str = "dataset") -> str:
    """The name asked for, or else the only one that can hold images."""
    images = [name for name, shape in shapes.items() if sum(size > 1 for size in shape) >= 2]
    if dataset is None and len(images) == 1:
        return images[0]
    if dataset is not None and dataset.strip("/") in shapes:
        return dataset.strip("/")
    if not images:
        raise DprimeError("it holds no array of images.")
    names = ", ".join(f"{name} {tuple(shapes[name])}" for name in images[:12])
    if len(images) > 12:
        names += ", ..."
    problem = f"which {what} is meant?" if dataset is None else f"there is no {what} {dataset!r}."
    raise DprimeError(f"{problem} Name one, as in PATH:{images[0]}, of: {names}.")


def npy(path: Path, dataset: str | None) -> Array:
    # Mapped anew for each part, so that what has been read leaves memory.
    return Array(np.load(path, mmap_mode="r").shape, lambda index: np.load(path, mmap_mode="r")[index])


def raw(path: Path, shape: Sequence[int], dtype: str) -> Array:
    try:
        kind = np.dtype(dtype)
    except TypeError:
        raise DprimeError(f"{dtype!r} is not a dtype, such as float32, uint16, or >i2 for big-endian.") from None
    if len(shape) not in (2, 3) or min(shape) < 1:
        raise DprimeError(f"the shape must be rows and columns, or cases, rows and columns, not {tuple(shape)}.")
    size, each = path.stat().st_size, math.prod(shape[-2:]) * kind.itemsize
    if not size or size % each or (len(shape) == 3 and size != shape[0] * each):
        raise DprimeError(
            f"its {size:,} bytes are {size / each:g} images of {shape[-2]} x {shape[-1]} {kind.name}. It is "
            "truncated, or has another shape or dtype."
        )
    whole = (size // each, *shape[-2:])
    return Array(whole, lambda index: np.memmap(path, kind, "r", shape=whole)[index], "pages")


def npz(path: Path, dataset: str | None) -> Array:
    def header(file: Any) -> Any:
        old = np.lib.format.read_magic(file) == (1, 0)
        return (np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0)(file)

    with zipfile.ZipFile(path) as archive:
        shapes = {name.removesuffix(".npy"): header(archive.open(name))[0] for name in archive.namelist()}
        name = chosen(shapes, dataset)
        member = archive.open(f"{name}.npy")  # stays open, so that a compressed one is unpacked just once a pass
    shape, by_columns, kind = header(member)
    first, each = member.tell(), math.prod(shape[1:]) * kind.itemsize
    whole = cache(lambda: np.load(path)[name])

    def read(index: Index) -> Any:
        if by_columns or index[0].start is None:
            return whole()[index]
        member.seek(first + index[0].start * each)
        return np.frombuffer(member.read((index[0].stop - index[0].start) * each), kind).reshape(-1, *shape[1:])

    return Array(shape, read)


def hdf5(path: Path, dataset: str | None) -> Array:
    import h5py

    shapes: dict[str, Sequence[int]] = {}
    with h5py.File(path) as file:
        file.visititems(lambda name, item: shapes.update({name: getattr(item, "shape", None) or ()}))
        name = chosen({name: shape for name, shape in shapes.items() if not name.startswith("#")}, dataset)
        stored, fill = file[name], file[name].fillvalue
        if stored.chunks:
            chunks = math.prod(math.ceil(size / chunk) for size, chunk in zip(stored.shape, stored.chunks, strict=True))
            _check_chunks(stored.id.get_num_chunks(), chunks)

    def read(index: Index) -> Any:
        with h5py.File(path) as file:
            return file[name][index]

    return Array(tuple(shapes[name]), read, unwritten=fill)


def mat(path: Path, dataset: str | None) -> Array:
    """With the axes as MATLAB shows them."""
    import h5py

    if h5py.is_hdf5(path):  # version 7.3, which stores them reversed
        stored = hdf5(path, dataset)
        return Array(stored.shape[::-1], lambda index: stored.read(index[::-1]).T, "last")
    from scipy.io import loadmat, whosmat

    name = chosen({name: shape for name, shape, _ in whosmat(path)}, dataset, "variable")
    return Array.of(loadmat(path, variable_names=[name])[name], "last")


def zarr_array(path: Path, dataset: str | None) -> Array:
    import zarr

    node = zarr.open(path, mode="r")
    if isinstance(node, zarr.Group):
        members: Iterable[tuple[str, Any]] = node.members(max_depth=None)
        node = node[chosen({name: getattr(item, "shape", ()) for name, item in members}, dataset)]
    assert isinstance(node, zarr.Array)
    _check_chunks(node.nchunks_initialized, node.nchunks)
    return Array(node.shape, node.__getitem__, unwritten=node.fill_value)


def _check_chunks(written: int, chunks: int) -> None:
    if written < chunks:
        raise DprimeError(
            f"it lacks {chunks - written} of its {chunks} chunks, so it was not written to its end. If they are truly "
            "blank, write them too (in Zarr, with write_empty_chunks)."
        )
