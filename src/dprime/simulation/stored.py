"""The images that a run has stored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor

from dprime.core.chunks import CHUNK, Split
from dprime.core.geometry import central
from dprime.core.image_set import ImageBatch, ImageSet
from dprime.errors import DprimeError
from dprime.io.store import Store


@dataclass(eq=False, repr=False)
class StoredImages(ImageSet):
    store: Store
    device: torch.device
    changes: Sequence[Callable[[Tensor], Tensor]] = ()  # crops and restorers, in turn
    notes: Sequence[str] = ()

    def count(self, split: Split) -> int:
        return self.store.count(split)

    def batch(self, split: Split, chunk: int, count: int = CHUNK, *, draw: int = 0) -> ImageBatch:
        images = torch.from_numpy(self.store.read(split, chunk)[:count]).to(self.device)
        for change in self.changes:
            images = change(images)
        names = [name for name in (f"{split}_labels", f"{split}_cases") if self.store.count(name)]
        return ImageBatch(images, *(self.store.read(name, chunk)[:count].astype(int) for name in names))

    def layout(self, split: Split, count: int | None = None) -> list[tuple[int, int]]:
        if not self.count(split):
            raise DprimeError(f"{self.store.path} has no {split} images.")
        return super().layout(split, count)

    def restored(self, model: Any, **wiring: Any) -> Self:
        from dprime.restorers.from_python import for_stored

        restore, notes = for_stored(model, next(self.batches("validation", 32)).images, wiring)
        return replace(self, changes=[*self.changes, restore], notes=[*self.notes, *notes])

    def crop(self, size: int) -> Self:
        return replace(self, changes=[*self.changes, lambda images: central(images, min(size, images.shape[-1]))])


def open_store(path: Path | str, device: torch.device | str = "cpu") -> ImageSet:
    """The crops that a run's observers saw, from a store in `work/measured` or `work/restored`.

    It has training images only if the task's `stored_training_images` asks for them.
    """
    return StoredImages(Store(path), torch.device(device))
