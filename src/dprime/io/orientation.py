"""One orientation for every image that states how it lies in the patient: the one that DICOM viewers show.

Directions are in DICOM's patient coordinates: x runs to the patient's left, y to the back, and z to the head.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Direction = tuple[float, ...]

# For a plane across x, y or z: its name, and the directions in which its row and its column number grow.
PLANES = (
    ("sagittal", (0, 0, -1), (0, 1, 0)),
    ("coronal", (0, 0, -1), (1, 0, 0)),
    ("axial", (0, 1, 0), (1, 0, 0)),
)


@dataclass(frozen=True)
class Turn:
    """What brings images to that orientation. The default leaves them as they are."""

    transpose: bool = False  # first
    flip_rows: bool = False
    flip_columns: bool = False
    plane: str = ""
    normal: Direction = (0, 0, 1)  # slices are ordered along this

    def __call__(self, images: NDArray[Any]) -> NDArray[Any]:
        if self.transpose:
            images = images.swapaxes(-2, -1)
        return images[..., :: -1 if self.flip_rows else 1, :: -1 if self.flip_columns else 1]

    def changes(self) -> list[str]:
        """In words."""
        made = {
            "rows and columns were swapped": self.transpose,
            "the rows were reversed": self.flip_rows,
            "the columns were reversed": self.flip_columns,
        }
        return [change for change, is_made in made.items() if is_made]


def turn_of(down: Sequence[float], across: Sequence[float]) -> Turn:
    """For images whose row number grows along `down`, and column number along `across`."""
    return _turn_of(tuple(down), tuple(across))


@lru_cache(maxsize=64)  # the slices of a series share their orientation
def _turn_of(down: Direction, across: Direction) -> Turn:
    rows, columns = (np.divide(each, np.linalg.norm(each) or 1) for each in (down, across))
    plane, wanted_down, wanted_across = PLANES[np.abs(np.cross(columns, rows)).argmax()]
    transpose = bool(abs(rows @ wanted_across) > abs(rows @ wanted_down))
    if transpose:
        rows, columns = columns, rows
    flip_rows, flip_columns = bool(rows @ wanted_down < 0), bool(columns @ wanted_across < 0)
    normal = np.cross(columns, rows) * (1 if flip_rows == flip_columns else -1)
    return Turn(transpose, flip_rows, flip_columns, plane, tuple(normal.tolist()))
