"""One version of a user's images, and the checks that several belong side by side."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dprime.errors import DprimeError
from dprime.readers.scores import read_cases
from dprime.readers.stacks import Images, Stack

CLASSES = ("absent", "present")
GROSS_OFFSET, GROSS_SLOPE = 2, 30  # in SDs of a pixel; as a ratio of SDs. No denoiser comes near either


@dataclass
class ImageVersion:
    """Its grey level is slope x stored value + offset."""

    name: str
    stacks: Sequence[Stack]  # absent, then present
    offset: float = 0.0
    slope: float = 1.0
    pixel: float | None = None
    cases: Sequence[Sequence[object]] | Path | str | None = None  # each class's case ids, or a table of them

    def __post_init__(self) -> None:
        absent, present = self.stacks
        if absent.shape != present.shape:
            raise DprimeError(f"{absent.name} has images of {absent.shape}, but {present.name} has {present.shape}.")
        if not self.pixel and absent.pixel and present.pixel and not _close(absent.pixel, present.pixel):
            raise DprimeError(f"{absent.name} has pixels of {absent.pixel}, but {present.name} of {present.pixel}.")
        self.pixel = self.pixel or absent.pixel or present.pixel
        self.shape, self.counts = absent.shape, (len(absent), len(present))
        self.ids: list[str] | None = None
        if self.cases is not None:
            named = str(self.cases) if isinstance(self.cases, Path | str) else "cases"
            ids = read_cases(Path(self.cases)) if isinstance(self.cases, Path | str) else self.cases
            if tuple(map(len, ids)) != self.counts:
                raise DprimeError(
                    f"{named} has {' and '.join(str(len(each)) for each in ids)} case ids, for {self.counts[0]} "
                    f"absent and {self.counts[1]} present images."
                )
            self.ids = [str(case) for each in ids for case in each]

    def grey(self, stored: Images) -> Images:
        if (self.slope, self.offset) == (1, 0):
            return stored
        return (stored.astype(np.float64) * self.slope + self.offset).astype(np.float32)

    def parts(self, label: int) -> Iterator[Images]:
        return map(self.grey, self.stacks[label].parts())

    def zoom(self, first: "ImageVersion") -> float:
        """Its pixels to one of the first version's. Both must show the same field."""
        zoom = first.pixel / self.pixel if first.pixel and self.pixel else 1.0
        if any(
            abs(ours - zoom * theirs) > 0.5 * max(1, zoom) for ours, theirs in zip(self.shape, first.shape, strict=True)
        ):
            sizes = [f"{each.shape}" + f" with pixels of {each.pixel}" * bool(each.pixel) for each in (self, first)]
            raise DprimeError(
                f"{self.stacks[0].name} has images of {sizes[0]}, but {first.stacks[0].name} has {sizes[1]}. "
                "Versions must show the same field: if they do, give each one's pixel size."
            )
        return 1.0 if self.shape == first.shape else zoom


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


def _close(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=1e-3)
