"""The images that a run has stored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from dprime.core.arrays import Numbers
from dprime.core.chunks import CHUNK, Split
from dprime.core.geometry import central
from dprime.core.image_set import ImageBatch, ImageSet
from dprime.errors import DprimeError
from dprime.io.store import Store


def batch_of(images: Tensor, numbers: Numbers, case_ids: Numbers | None, *, twins: bool) -> ImageBatch:
    """Of simulated cases with these numbers, whose classes alternate. `images` has them, and then any twins."""
    if not twins:
        return ImageBatch(images[0], numbers % 2, case_ids)
    labels, case_ids = np.concatenate([numbers, numbers + 1]) % 2, numbers if case_ids is None else case_ids
    return ImageBatch(images.flatten(0, 1), labels, np.tile(case_ids, 2), twins=True)


@dataclass(eq=False, repr=False)
class StoredImages(ImageSet):
    store: Store
    device: torch.device
    changes: Sequence[Callable[[Tensor], Tensor]] = ()  # crops and restorers, in turn
    notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        self.is_simulated, self.has_twin_cases = True, bool(self.store.count("test_twins"))
        self.has_independent_cases = not self.store.count("test_cases")
        self.seed, self.recommended = self.store.settings.get("seed", 0), self.store.settings.get("recommended", "cho")

    def cases(self, split: Split) -> int:
        """How many it has, without their twins."""
        return self.store.count(split)

    def count(self, split: Split) -> int:
        return self.store.count(split) + self.store.count(f"{split}_twins")

    def batch(self, split: Split, chunk: int, count: int = CHUNK, *, draw: int = 0) -> ImageBatch:
        names = [split, f"{split}_twins"] if self.has_twin_cases and split != "train" else [split]
        images = torch.from_numpy(np.stack([self.store.read(name, chunk)[:count] for name in names])).to(self.device)
        for change in self.changes:
            images = change(images.flatten(0, 1)).unflatten(0, images.shape[:2])
        has_ids = self.store.count(f"{split}_cases")
        case_ids = self.store.read(f"{split}_cases", chunk)[:count].astype(int) if has_ids else None
        return batch_of(images, chunk * CHUNK + np.arange(images.shape[1]), case_ids, twins=len(names) == 2)

    def layout(self, split: Split, count: int | None = None) -> list[tuple[int, int]]:
        if not self.count(split):
            raise DprimeError(f"{self.store.path} has no {split} images.")
        return super().layout(split, count)

    def restored(self, model: Any, **wiring: Any) -> Self:
        from dprime.restorers.from_python import for_stored

        restore, notes = for_stored(model, next(self.batches("test", 32)).images, wiring)
        return replace(self, changes=[*self.changes, restore], notes=[*self.notes, *notes])

    def crop(self, size: int) -> Self:
        return replace(self, changes=[*self.changes, lambda images: central(images, min(size, images.shape[-1]))])


def open_store(path: Path | str, device: torch.device | str = "cpu") -> StoredImages:
    """Open the images that a run's observers saw, as an image set.

    It has training images only if the task's `stored_training_images` asked for them.

    Args:
        path: A store in `work/measured` or `work/restored`.
        device: Where its batches go.

    Examples:
        >>> import dprime as dp
        >>> images = dp.open_store("results/quick/work/measured/rayleigh7_lr-0123456789.zarr")  # doctest: +SKIP
        >>> next(images.batches("test")).images.shape  # doctest: +SKIP
        torch.Size([500, 32, 32])
    """
    return StoredImages(Store(path), torch.device(device))
