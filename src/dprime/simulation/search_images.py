"""One version (hr, lr or restored) of a search task's images."""

from dataclasses import dataclass
from typing import NoReturn

import torch
from torch import Tensor

from dprime.core.chunks import CHUNK, Split
from dprime.core.image_set import ImageBatch
from dprime.errors import DprimeError
from dprime.objects.power_law import PowerLaw
from dprime.objects.search_cases import Cases
from dprime.observers.search_set import SearchSet
from dprime.observers.spectra import Spectra
from dprime.restorers.inference import restore
from dprime.simulation.images import Simulated
from dprime.simulation.search_simulator import SearchSimulator
from dprime.simulation.spectra import known_spectra, measured_spectra


@dataclass(eq=False, repr=False, kw_only=True)
class SearchImages(Simulated[SearchSimulator], SearchSet):
    template_size: int = 128  # of the patches on which its spectra are measured
    pixels_per_degree: float = 45

    def __post_init__(self) -> None:
        super().__post_init__()
        self.is_affine = self.restorer is None and self.simulator.system.is_affine
        self.radii, self.is_stored = self.simulator.radii(), self.simulator.background.is_stored

    @property
    def has_known_spectra(self) -> bool:
        """Whether the images are Gaussian and stationary with a known spectrum, which makes `ideal` truly ideal."""
        is_white = self.simulator.system.reference_noise_variance is not None
        return isinstance(self.simulator.background, PowerLaw) and self.resolution == "hr" and is_white

    def spectra(self, split: Split = "train") -> Spectra:
        if self.has_known_spectra:
            return known_spectra(self.simulator)
        return measured_spectra(self, self.simulator, split, self.template_size)

    def layout(self, split: Split, count: int | None = None) -> list[tuple[int, int]]:
        return self.simulator.layout(split, count or self.count(split))

    def cases(self, split: Split, chunk: int, count: int, patch: int | None = None, epoch: int = 0) -> Cases:
        if patch is None:
            return self.simulator.cases(split, chunk, count)
        return self.simulator.patches(split, chunk, count, patch, epoch)

    def images(self, objects: Tensor, split: Split, chunk: int, *, only: Tensor | slice = slice(None)) -> Tensor:
        resolution = self.restorer.takes if self.restorer else self.resolution
        measured = self.simulator.measure(objects, resolution, split, chunk)[only]
        return restore(self.restorer, measured) if self.restorer else measured

    def stream(self, purpose: str, split: Split, chunk: int) -> torch.Generator:
        return self.simulator.stream(purpose, split, chunk)

    def batch(self, split: Split, chunk: int, count: int = CHUNK, *, draw: int = 0) -> ImageBatch:
        cases = self.cases(split, chunk, min(count, self.simulator.chunk))
        labels, groups, locations = (each.numpy() for each in (cases.present.long(), cases.groups, cases.locations))
        return ImageBatch(self.images(cases.objects(), split, chunk), labels, groups, locations)

    def crop(self, size: int) -> NoReturn:
        raise DprimeError("The images of a search cannot be cropped, since the signal may be anywhere in them.")
