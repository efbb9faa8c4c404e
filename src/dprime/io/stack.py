"""A user's set of 2D images, which is read a part at a time."""

import math
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import accumulate
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dprime.errors import DprimeError
from dprime.io.arrays import Array
from dprime.io.orientation import Turn, turn_of

Images = NDArray[np.float32]
Spacing = tuple[float, float]  # between rows and between columns, in mm

LARGEST_IMAGE = 2**28  # pixels
PART = 2**21  # pixels read at a time


@dataclass(frozen=True, eq=False)
class Stack:
    """Any number of threads may read it at once."""

    name: str  # what messages call it
    shape: tuple[int, int]  # of one image: rows, columns
    spacing: Spacing | None  # if the files state it
    volumes: NDArray[np.intp]  # for each image, the number of the file or the scan that it is a slice of
    _read: Callable[[int, int], Images]
    patients: NDArray[np.str_] | None = None  # for each image, if the files name more than one
    is_of_volume_files: bool = False  # it is a folder of files in a format for 3D images
    is_sliced: bool = False  # the user has chosen the slices of its volumes
    notes: tuple[str, ...] = ()  # what a user should know about how it was read

    def __len__(self) -> int:
        return len(self.volumes)

    @property
    def pixel(self) -> float | None:
        """The pixel size in mm, if the files state it and the pixels are square."""
        if self.spacing and math.isclose(*self.spacing, rel_tol=1e-3):
            return self.spacing[0]
        return None

    def read(self, start: int, stop: int) -> Images:
        """Images `start` to `stop`, as in a slice: (images, rows, columns), all finite."""
        start, stop, _ = slice(start, stop).indices(len(self))
        return self._read(start, stop) if start < stop else np.empty((0, *self.shape), np.float32)

    def parts(self, start: int = 0, stop: int | None = None) -> Iterator[Images]:
        """Images `start` to `stop`, or all of them, a few megabytes at a time."""
        start, stop, _ = slice(start, stop).indices(len(self))
        step = max(1, PART // math.prod(self.shape))
        return (self.read(first, min(first + step, stop)) for first in range(start, stop, step))

    def take(self, numbers: NDArray[np.intp]) -> "Stack":
        """The images with these numbers, in this order."""

        def read(start: int, stop: int) -> Images:
            # Neighbours are read in one go, in their stored order.
            wanted, places = np.unique(numbers[start:stop], return_inverse=True)
            runs = np.split(wanted, np.flatnonzero(np.diff(wanted) > 1) + 1)
            return np.concatenate([self.read(int(run[0]), int(run[-1]) + 1) for run in runs])[places]

        patients = None if self.patients is None else self.patients[numbers]
        return replace(self, volumes=self.volumes[numbers], patients=patients, _read=read)

    def sliced(self, slices: str) -> "Stack":
        """The chosen `slices` of each of its volumes."""
        members = np.split(np.arange(len(self)), np.flatnonzero(np.diff(self.volumes)) + 1)
        with reading(self.name):
            chosen = [each[_slice(slices, len(each))] for each in members]
        return replace(self.take(np.concatenate(chosen)), name=f"{self.name}[{slices}]", is_sliced=True)


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Whatever goes wrong in here is reported in one line that starts with `name`."""
    try:
        yield
    except DprimeError as error:
        raise DprimeError(str(error) if str(error).startswith(name) else f"{name}: {error}") from None
    except ImportError:
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        cause = (str(error).strip().splitlines() or [type(error).__name__])[-1].strip()
        raise DprimeError(f"{name} cannot be read, and may be truncated or damaged: {cause}") from None


def stack_from(name: str, array: Array, case_axis: int | None, *, orient: bool = True) -> Stack:
    """The images in an array. With `orient`, they are turned as DICOM viewers would show them."""
    axis = _case_axis(array, case_axis)
    down, across = (other for other, size in enumerate(array.shape) if size > 1 and other != axis)
    stored_shape, count = (int(array.shape[down]), int(array.shape[across])), 1 if axis is None else array.shape[axis]
    if math.prod(stored_shape) > LARGEST_IMAGE:
        raise DprimeError(f"its images of {stored_shape} are over the limit of {LARGEST_IMAGE:,} pixels.")
    is_placed = orient and bool(array.directions)
    turn = turn_of(array.directions[down], array.directions[across]) if is_placed else Turn()
    lock = Lock()  # most formats are read through one open file, which has one position

    def read(start: int, stop: int) -> Images:
        with reading(name):
            index = tuple(slice(start, stop) if each == axis else slice(None) for each in range(len(array.shape)))
            with lock:
                values = np.asarray(array.read(index))
            if values.dtype.kind not in "buif":
                raise DprimeError(
                    f"its values are {values.dtype}, not real numbers. Of complex ones, save a magnitude."
                )
            stored = np.moveaxis(values, axis or 0, 0).reshape(stop - start, *stored_shape)
            with np.errstate(over="ignore"):
                images = np.array(turn(stored), np.float32, order="C")
            _check_values(images, start, array.unwritten if count > 1 else None)
            return images

    shape, spacing, changes = stored_shape, _spacing(array, down, across), turn.changes()
    if turn.transpose:
        shape, spacing = shape[::-1], spacing and spacing[::-1]
    stack = Stack(name, shape, spacing, np.zeros(count, np.intp), read)
    if is_placed and axis is not None and np.dot(array.directions[axis], turn.normal) < 0:
        stack = stack.take(np.arange(count)[::-1])
        changes.append("the slices were reversed")
    if changes:
        note = f"To show it as DICOM viewers do, {' and '.join(changes)}. Places and slices count in that view."
        stack = replace(stack, notes=(note,))
    return stack


def joined(name: str, stacks: Sequence[Stack]) -> Stack:
    """One after another. Where they hold several images each, each is a volume."""
    first, starts = stacks[0], [0, *accumulate(map(len, stacks))]
    for other in stacks:
        if other.shape != first.shape:
            raise DprimeError(f"{other.name} has images of {other.shape}, but {first.name} has {first.shape}.")

    def read(start: int, stop: int) -> Images:
        among = range(bisect_right(starts, start) - 1, bisect_right(starts, stop - 1))
        return np.concatenate([stacks[i].read(max(0, start - starts[i]), stop - starts[i]) for i in among])

    notes = dict.fromkeys(note for stack in stacks for note in stack.notes)
    spacings = sorted({stack.spacing for stack in stacks if stack.spacing})
    spacing = first.spacing if all(stack.spacing for stack in stacks) else None
    if spacings and not np.allclose(spacings, spacings[0], rtol=1e-3, atol=0):
        spacing = None
        notes[
            f"Its pixel sizes differ, from {spacings[0][0]:g} to {spacings[-1][0]:g} mm, so a signal of one size in "
            "pixels has several sizes in mm."
        ] = None
    volumes = np.repeat(np.arange(len(stacks)), np.diff(starts))
    if len(volumes) == len(stacks):
        volumes[:] = 0
    return Stack(name, first.shape, spacing, volumes, read, notes=tuple(notes))


def _check_values(images: Images, start: int, unwritten: Any) -> None:
    if not np.isfinite(images).all():
        image, row, column = np.argwhere(~np.isfinite(images))[0]
        raise DprimeError(
            f"image {start + image}, row {row}, column {column} (from 0) is {images[image, row, column]}."
        )
    if unwritten is not None and (is_blank := (images == unwritten).all((1, 2))).any():
        raise DprimeError(
            f"image {start + is_blank.argmax()} (from 0) is all {unwritten:g}, as if it was never written. Write the "
            "file to its end, or choose a range of images, as in 'PATH[0:9]'."
        )


def _spacing(array: Array, down: int, across: int) -> Spacing | None:
    """A spacing that was never set reads as 1, so that counts only in a file that states its place too."""
    if not array.spacing or ({*array.spacing} == {1} and not array.directions):
        return None
    between_rows, between_columns = (float(f"{array.spacing[axis]:.6g}") for axis in (down, across))
    return (between_rows, between_columns) if between_rows > 0 and between_columns > 0 else None


def _slice(text: str, count: int) -> slice:
    """From `all`, `middle`, a number, or Python's `start:stop:step`."""
    written = {"all": ":", "middle": str(count // 2)}.get(text, text)
    if not re.fullmatch(r"\d+|\d*:\d*(:-?[1-9]\d*)?", written):
        raise DprimeError(f"the slices cannot be {text!r}. Give a number, a range such as 10:40, middle or all.")
    bounds = [int(part) if part else None for part in written.split(":")]
    chosen = slice(*bounds) if len(bounds) > 1 else slice(int(written), int(written) + 1)
    if not range(count)[chosen] or (chosen.stop or 0) > count:
        raise DprimeError(f"the slices {text} are not among its {count}. They count from 0, and a range omits its end.")
    return chosen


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
        f"{shape[long[0]]} cases, or {long[-1]} for {shape[long[-1]]}."
    )
