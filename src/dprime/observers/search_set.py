"""What observers need of the images of a search."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING

from dprime.core.chunks import Split
from dprime.core.image_set import ImageSet
from dprime.errors import DprimeError

if TYPE_CHECKING:
    import torch
    from torch import Tensor

    from dprime.objects.search_cases import Cases
    from dprime.observers.spectra import Spectra


class SearchSet(ImageSet):
    device: torch.device
    pixels_per_degree: float  # of the display
    is_affine: bool  # an image is a fixed part plus the lesion's amplitude times another
    is_stored: bool  # its fields are kept, so there are only so many
    radii: Tensor  # of each kind of lesion, in pixels

    @abstractmethod
    def cases(self, split: Split, chunk: int, count: int, patch: int | None = None, epoch: int = 0) -> Cases:
        """Before they are imaged. Whole cases are the same in each epoch. Patches, and the lesions in them, move."""

    @abstractmethod
    def images(self, objects: Tensor, split: Split, chunk: int, *, only: Tensor | slice = slice(None)) -> Tensor:
        """Noise is drawn for all the `objects`, so that it does not depend on which are wanted."""

    @abstractmethod
    def stream(self, purpose: str, split: Split, chunk: int) -> torch.Generator:
        """A random stream of this training set."""

    @abstractmethod
    def spectra(self, split: Split = "train") -> Spectra:
        """Each lesion's mean image and the noise power spectrum."""


def searched(images: ImageSet) -> SearchSet:
    if not isinstance(images, SearchSet):
        raise DprimeError("An observer that searches needs the images of a task whose signal may be anywhere.")
    return images
