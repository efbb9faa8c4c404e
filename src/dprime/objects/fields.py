"""The images in which lesions are sought, before any is inserted."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from dprime.io.store import Store
from dprime.objects.regions import Regions

LESIONS = ("calcification", "mass")
ABSENT = -1


@dataclass
class Fields:
    images: Tensor
    regions: Regions
    depths: Tensor  # of each slice over the detector, in millimetres
    groups: Tensor  # images of one group, such as one phantom, are not independent
    lesions: Tensor | None = None  # those already in the images: ABSENT or an index into LESIONS, row, column

    @classmethod
    def whole(cls, images: Tensor, groups: ArrayLike) -> "Fields":
        """Flat images in which a lesion may lie anywhere."""
        return cls(images, Regions.whole(*images.shape), torch.zeros(len(images)), torch.from_numpy(np.array(groups)))

    def arrays(self) -> dict[str, NDArray[Any]]:
        named = {
            "images": self.images,
            "extents": self.regions.extents,
            "depths": self.depths,
            "groups": self.groups,
            "lesions": self.lesions,
        }
        return {name: values.cpu().numpy() for name, values in named.items() if values is not None}

    @classmethod
    def read(cls, store: Store, chunk: int, device: torch.device) -> "Fields":
        def whole(name: str) -> Tensor:
            return torch.from_numpy(store.read(name, chunk).astype(np.int64))

        images, depths = (torch.from_numpy(store.read(name, chunk)) for name in ("images", "depths"))
        lesions = whole("lesions") if store.count("lesions") else None
        return cls(images.to(device), Regions(whole("extents"), images.shape[-1]), depths, whole("groups"), lesions)
