"""A user's reconstructed slices, with their real lesions, as the fields of a search task."""

from functools import cached_property
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from dprime.core.chunks import Split
from dprime.errors import DprimeError
from dprime.io.columns import Columns
from dprime.io.image_files import read_whole
from dprime.io.locations import Slice, read_locations
from dprime.objects.fields import Fields
from dprime.objects.regions import Regions


class ImportedSlices:
    periodic = False
    chunk = 6

    def __init__(self, *, table: str, pixel: float, columns: dict[str, str] | None = None) -> None:
        self.table, self.pixel, self.columns = table, pixel, Columns.of(columns)

    @cached_property
    def slices(self) -> list[Slice]:
        return read_locations(Path(self.table), self.columns)[0]

    def fields(self, split: Split, chunk: int, *, seed: int, device: torch.device) -> Fields:
        # Dealt so that chunks mix the classes, since a batch is cut from one chunk.
        by_class = [
            [each for each in self.slices if each.split == split and each.lesion[0] == kind] for kind in (-1, 0, 1)
        ]
        chosen = [each for each in chain(*zip_longest(*by_class)) if each][chunk * self.chunk :][: self.chunk]
        images = torch.stack([self._read(each) for each in chosen])
        regions = Regions.spanning(images > images.amin((1, 2), keepdim=True))  # outside the breast is one dark level
        lesions, patients = (torch.tensor([getattr(each, name) for each in chosen]) for name in ("lesion", "patient"))
        return Fields(images, regions, torch.zeros(len(chosen)), patients, lesions)

    @cached_property
    def _shape(self) -> tuple[int, ...]:
        return read_whole(self.slices[0].file)[0].squeeze().shape

    def _read(self, each: Slice) -> Tensor:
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
        return torch.from_numpy(values.astype(np.float32))
