"""One version of a user's images, and the checks that several belong side by side."""

import math
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dprime.core.arrays import Numbers, as_array
from dprime.errors import DprimeError
from dprime.evaluation.labels import Label
from dprime.evaluation.settings import VersionFiles
from dprime.io.columns import Columns
from dprime.io.stack import Images, Spacing, Stack

CLASSES, UNLABELLED = ("absent", "present"), Label("")
FEWEST_VOLUMES = 10  # in a class, for each to count as one case whatever its slices share
GROSS_OFFSET, GROSS_SLOPE = 2, 30  # in SDs of a pixel; as a ratio of SDs. No denoiser comes near either


@dataclass
class ImageVersion:
    """Its grey level is slope x stored value + offset."""

    name: str
    stacks: Sequence[Stack]  # absent, then present; or lesion-free images alone, into which a signal is to be put
    offset: float = 0.0
    slope: float = 1.0
    pixel: float | None = None
    cases: Sequence[Sequence[object]] | Path | str | None = None  # each class's case ids, or a table of them
    places: Any = None  # of the signal in each present image, as rows of a row and a column
    columns: Mapping[str, str | Sequence[str]] | None = None  # of the table
    positive: str | None = None
    label: Label = UNLABELLED  # by default its name, with no dose
    source: "ImageVersion | None" = None  # the version that a model has restored it from

    def __post_init__(self) -> None:
        self.label, self.has_twins = self.label if self.label.name else Label(self.name), len(self.stacks) == 1
        self.notes = [f"{stack.name}: {note}" for stack in self.stacks for note in stack.notes]
        absent, present = self.stacks = [*self.stacks, *self.stacks] if self.has_twins else self.stacks
        if absent.shape != present.shape:
            raise DprimeError(f"{absent.name} has images of {absent.shape}, but {present.name} has {present.shape}.")
        if not self.pixel and absent.spacing and present.spacing and not _close(absent.spacing, present.spacing):
            raise DprimeError(
                f"{absent.name} has pixels of {in_mm(absent.spacing)}, but {present.name} of {in_mm(present.spacing)}."
            )
        self.spacing = (self.pixel, self.pixel) if self.pixel else absent.spacing or present.spacing
        self.shape, self.counts = absent.shape, (len(absent), len(present))
        for stack in self.stacks:
            if stack.is_of_volume_files and not stack.is_sliced:
                raise DprimeError(
                    f"{stack.name} holds {stack.volumes[-1] + 1} volumes, and the observers read 2D images. Say which "
                    "slices of each show the signal: --slices middle, a number, a range such as 10:20, or all."
                )
        self.ids: list[str] | None = None
        self._absent_places: NDArray[np.float64] | None = None
        if self.cases is not None:
            self._read_cases(self.cases)
        if self.places is not None:
            self.places = np.array(as_array(self.places), np.float64)
            if self.places.shape != (len(present), 2) or not np.isfinite(self.places).all():
                raise DprimeError(f"places must have a row and a column for each of the {len(present)} present images.")

    @classmethod
    def open(cls, name: str, files: VersionFiles) -> "ImageVersion":
        others = {key: value for key, value in files if key not in (*CLASSES, "name", "dose")}
        stacks = [each.open() for each in (files.absent, files.present) if each]
        return cls(name, stacks, label=Label(files.name or name, files.dose), **others)

    def with_stacks(self, stacks: Sequence[Stack]) -> Self:
        """The same cases in other images."""
        other = copy(self)
        other.stacks, other.shape, other.counts = stacks, stacks[0].shape, (len(stacks[0]), len(stacks[1]))
        return other

    def only(self, numbers: Numbers) -> Self:
        """Of lesion-free images, those with these numbers."""
        other = self.with_stacks([stack.take(numbers) for stack in self.stacks])
        other.ids = self.ids and 2 * [self.ids[number] for number in numbers]
        return other

    def _read_cases(self, cases: Sequence[Sequence[object]] | Path | str) -> None:
        ids: Any = cases
        if isinstance(cases, Path | str):
            from dprime.io.cases import read_cases  # with pandas, which most calls can do without

            table = read_cases(Path(cases), Columns.of(self.columns, self.positive), lesion_free=self.has_twins)
            ids, counts, self.notes = table.ids, table.counts, [*self.notes, *table.notes]
            if table.places and self.places is None:
                self._absent_places, self.places = table.places
        else:
            ids = [ids, ids] if self.has_twins else ids
            counts = tuple(map(len, ids))  # type: ignore[assignment]
        if counts != self.counts:
            raise DprimeError(
                f"{cases if isinstance(cases, Path | str) else 'cases'} has {' and '.join(map(str, counts))} case ids, "
                f"for {self.counts[0]} absent and {self.counts[1]} present images."
            )
        if ids is not None:
            self.ids = [str(case) for each in ids for case in as_array(each)]

    def all_places(self) -> NDArray[np.float64]:
        """Of the absent images and then the present. An absent image without one takes a present image's, in turn.

        They are (images, cuts, 2), since an inserted signal may have several places in an image.
        """
        if self.has_twins:
            return np.concatenate([self.places, self.places]).reshape(sum(self.counts), -1, 2)
        borrowed = np.resize(self.places, (self.counts[0], 2))
        absent = borrowed if self._absent_places is None else self._absent_places
        return np.concatenate([np.where(np.isfinite(absent).all(1, keepdims=True), absent, borrowed), self.places])[
            :, None
        ]

    def groupings(self) -> dict[str, NDArray[np.intp]]:
        """Ways to number the images, alike where they are of one case, by what the cases are called.

        The user's ids say all. Without them, the files may name patients or be volumes. A few volumes are likelier
        to be repeated scans or batches than patients, so what their slices share is measured instead.
        """
        if self.ids:
            return {"cases": np.unique(self.ids, return_inverse=True)[1]}
        count, start = sum(self.counts), 0
        patients, volumes = np.arange(count).astype(object), np.arange(count)
        for stack in self.stacks:
            rows, start = slice(start, start + len(stack)), start + len(stack)
            if stack.patients is not None:
                patients[rows] = np.char.add("patient ", stack.patients)
            if stack.volumes[-1] + 1 >= FEWEST_VOLUMES:
                volumes[rows] = rows.start + stack.volumes
        twins = {"cases": np.arange(count) % self.counts[0]} if self.has_twins else {}
        if self.has_twins:
            patients, volumes = np.tile(patients[: self.counts[0]], 2), np.tile(volumes[: self.counts[0]], 2)
        return twins | {"patients": np.unique(patients.astype(str), return_inverse=True)[1], "volumes": volumes}

    def grey(self, stored: Images) -> Images:
        if (self.slope, self.offset) == (1, 0):
            return stored
        return (stored.astype(np.float64) * self.slope + self.offset).astype(np.float32)

    def parts(self, label: int) -> Iterator[Images]:
        return map(self.grey, self.stacks[label].parts())

    def zoom(self, first: "ImageVersion") -> float:
        """Its pixels to one of the first version's. Both must show the same field."""
        if self.source:
            return self.source.zoom(first) * self.shape[1] / self.source.shape[1]
        down, across = np.divide(first.spacing, self.spacing).tolist() if first.spacing and self.spacing else (1, 1)
        is_same_field = math.isclose(down, across, rel_tol=1e-3) and all(
            abs(ours - across * theirs) <= 0.5 * max(1, across)
            for ours, theirs in zip(self.shape, first.shape, strict=True)
        )
        if not is_same_field:
            raise DprimeError(
                f"{self.stacks[0].name} has images of {self._size()}, but {first.stacks[0].name} has {first._size()}. "
                "Versions must show the same field: if they do, give each one's pixel size."
            )
        return 1.0 if self.shape == first.shape else across

    def _size(self) -> str:
        return f"{self.shape} with pixels of {in_mm(self.spacing)}" if self.spacing else str(self.shape)


def share_geometry(versions: Sequence[ImageVersion]) -> None:
    """A version that lacks a pixel size takes that of another on the same grid. All take the first places given."""
    placed = next((each for each in versions if each.places is not None), None)
    for version in versions:
        sizes = (other.spacing for other in versions if other.spacing and other.shape == version.shape)
        version.spacing = version.spacing or next(sizes, None)
        if placed and version.places is None:
            if version.counts != placed.counts:
                raise DprimeError(f"{placed.name} has a place for each image, so {version.name} needs its own too.")
            version.places, version._absent_places = placed.places, placed._absent_places


def in_mm(spacing: Spacing) -> str:
    return f"{spacing[0]:g} mm" if _close(spacing, spacing[::-1]) else "{:g} x {:g} mm".format(*spacing)


class Level(NamedTuple):
    """Of grey."""

    mean: float
    sd: float


def check_levels(name: str, level: Level, other_name: str, other: Level, advice: str) -> None:
    low, high = sorted([level.sd, other.sd])
    if abs(level.mean - other.mean) > GROSS_OFFSET * high or high > GROSS_SLOPE * low:
        raise DprimeError(
            f"The grey levels of {name} (mean {level.mean:.6g}, SD {level.sd:.3g}) are far from those of "
            f"{other_name} (mean {other.mean:.6g}, SD {other.sd:.3g}). {advice}"
        )


def _close(first: Spacing, second: Spacing) -> bool:
    return np.allclose(first, second, rtol=1e-3, atol=0)
