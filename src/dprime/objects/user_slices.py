"""A user's reconstructed slices, with their real lesions, as the fields of a search task."""

from __future__ import annotations

from collections import Counter
from functools import cached_property, lru_cache
from itertools import chain, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, FilePath

from dprime.core.chunks import Split
from dprime.core.settings import Positive
from dprime.core.user_files import stamp
from dprime.errors import DprimeError
from dprime.io.columns import Columns
from dprime.io.image_files import read_whole
from dprime.objects.field_background import FieldBackground

if TYPE_CHECKING:
    import torch

    from dprime.io.locations import Slice
    from dprime.objects.fields import Fields


@lru_cache(maxsize=4)  # each condition of a study has a background of its own
def _read_table(table: Path, columns: tuple[tuple[str, str], ...], _stamp: str) -> tuple[list[Slice], list[str]]:
    from dprime.io.locations import read_locations  # with pandas, which most plans can do without

    return read_locations(table, Columns.of(dict(columns)))


class UserSlices(FieldBackground):
    kind: Literal["slices"] = "slices"
    table: FilePath
    """A table of slices and of their lesions."""
    columns: dict[str, str] = Field(default_factory=dict)
    """The table's column for each [role](tables.md#columns) that its name does not tell, as `{patient: MRN}`."""
    pixel: Positive
    """Pixel size, in millimetres."""

    def describe(self) -> str:
        return "imported slices"

    def caveats(self) -> list[str]:
        return self._table[1]

    def file_hashes(self) -> list[str]:
        return [stamp([self.table, *(each.file for each in self.slices)])]

    @property
    def slices(self) -> list[Slice]:
        return self._table[0]

    @property
    def chunk(self) -> int:
        return 6

    @property
    def pixel_size(self) -> float:
        return self.pixel

    def counts(self) -> dict[Split, int]:
        return Counter(each.split for each in self.slices)

    def draw(self, split: Split, chunk: int, count: int, generator: torch.Generator) -> torch.Tensor:
        raise DprimeError("Slices with real lesions are for a search. To insert a signal, use the kind 'images'.")

    def fields(self, split: Split, chunk: int, *, seed: int, device: torch.device, repeat: int = 0) -> Fields:
        import torch

        from dprime.objects.fields import Fields
        from dprime.objects.regions import Regions

        # Dealt so that chunks mix the classes, since a batch is cut from one chunk.
        by_class = [
            [each for each in self.slices if each.split == split and each.lesion[0] == kind] for kind in (-1, 0, 1)
        ]
        chosen = [each for each in chain(*zip_longest(*by_class)) if each][chunk * self.chunk :][: self.chunk]
        images = torch.from_numpy(np.stack([self._read(each) for each in chosen]))
        regions = Regions.spanning(images > images.amin((1, 2), keepdim=True))  # outside the breast is one dark level
        lesions, patients = (torch.tensor([getattr(each, name) for each in chosen]) for name in ("lesion", "patient"))
        return Fields(images, regions, torch.zeros(len(chosen)), patients, lesions)

    @cached_property
    def _table(self) -> tuple[list[Slice], list[str]]:
        return _read_table(self.table, tuple(self.columns.items()), stamp([self.table]))

    @cached_property
    def _shape(self) -> tuple[int, ...]:
        return read_whole(self.slices[0].file)[0].squeeze().shape

    def _read(self, each: Slice) -> NDArray[np.float32]:
        values, (_, row, column) = read_whole(each.file)[0].squeeze(), each.lesion
        if values.ndim != 2 or values.shape != self._shape:
            raise DprimeError(
                f"{each.file} has shape {values.shape}. Slices must be grey, and all of one size: the first is "
                f"{self._shape}."
            )
        if not (0 <= row < values.shape[0] and 0 <= column < values.shape[1]):
            raise DprimeError(
                f"{each.file}: its lesion, at x {column} and y {row}, is outside its {values.shape[1]} columns and "
                f"{values.shape[0]} rows."
            )
        return values.astype(np.float32)
