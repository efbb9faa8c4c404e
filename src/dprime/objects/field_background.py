"""Backgrounds as a search sees them: whole fields, each with the region in which a lesion may lie."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, Annotated, ClassVar

import numpy as np
from pydantic import Field

from dprime.core.arrays import Numbers
from dprime.core.chunks import CHUNK, Split
from dprime.core.settings import Whole
from dprime.core.task import Background
from dprime.errors import DprimeError

if TYPE_CHECKING:
    import torch
    from torch import Tensor

    from dprime.objects.fields import Fields

Side = Annotated[Whole, Field(ge=2, le=4096)]
EXPOSURES = 2  # behind a chunk of squares, so that even one chunk has two independent cases


class FieldBackground(Background):
    """A task at a known place gets squares of `size` from its fields."""

    is_periodic: ClassVar[bool] = False  # a field wraps round at its edges
    is_stored: ClassVar[bool] = True  # its fields take long to make, so a run keeps them

    @property
    @abstractmethod
    def chunk(self) -> int:
        """How many fields it makes at a time."""

    @property
    def sides(self) -> tuple[int, ...]:
        """A field's rows and columns, where the settings tell them."""
        return ()

    @property
    def pixel_size(self) -> float:
        """In the unit of its lesions' diameters."""
        return 1.0

    @abstractmethod
    def fields(self, split: Split, chunk: int, *, seed: int, device: torch.device, repeat: int = 0) -> Fields: ...

    def counts(self) -> dict[Split, int] | None:
        """How many fields each split has, if they are a user's and all are used."""
        return None

    def spheres(self, centres: Tensor, diameter: float) -> Tensor:
        """How spheres that add an attenuation of 1 show in it. `centres` has each one's depth, row and column."""
        raise DprimeError(f"A sphere needs a scanned volume, which {self.kind} is not.")

    def draw(self, split: Split, chunk: int, count: int, generator: torch.Generator) -> Tensor:
        import torch

        from dprime.objects.search_cases import cut

        seed, squares = generator.initial_seed(), []
        on_cpu = torch.Generator().manual_seed(seed)
        for exposure in range(EXPOSURES):
            fields = self.fields(split, exposure, seed=seed, device=generator.device)
            sources = torch.randint(len(fields.images), (CHUNK // EXPOSURES,), generator=on_cpu)
            if not (inside := fields.regions.eroded(self.size // 2)).mask(on_cpu.device).flatten(1).any(1).all():
                raise DprimeError(f"No square of {self.size} pixels fits in the breast. Lower the background's size.")
            corners = inside.sample(on_cpu, sources) - self.size // 2
            squares.append(cut(fields.images, sources, corners, self.size, periodic=False))
        return torch.cat(squares)[:count]

    def case_ids(self, split: Split, numbers: Numbers) -> Numbers | None:
        return numbers // (CHUNK // EXPOSURES)  # the squares of one exposure may overlap


class WholeImages(FieldBackground):
    """Any other background in search: a lesion may lie anywhere in its images."""

    kind: str = "whole_images"
    is_stored: ClassVar[bool] = False
    background: Background

    @property
    def chunk(self) -> int:
        return CHUNK

    @property
    def sides(self) -> tuple[int, ...]:
        return self.background.size, self.background.size

    def fields(self, split: Split, chunk: int, *, seed: int, device: torch.device, repeat: int = 0) -> Fields:
        from dprime.core.streams import background_stream
        from dprime.objects.fields import Fields

        generator = background_stream(seed, split, chunk, repeat, device)
        images, numbers = self.background.draw(split, chunk, CHUNK, generator), chunk * CHUNK + np.arange(CHUNK)
        ids = None if split == "train" else self.background.case_ids(split, numbers)
        return Fields.whole(images.to(device), numbers if ids is None else ids)


def as_fields(background: Background) -> FieldBackground:
    return background if isinstance(background, FieldBackground) else WholeImages(background=background)
