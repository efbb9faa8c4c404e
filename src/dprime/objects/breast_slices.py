"""Tomosynthesis slices as the fields of a search task: of our phantoms, or of one label volume."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from dprime.core.chunks import Split
from dprime.core.streams import stream
from dprime.errors import DprimeError
from dprime.io.records import Settings
from dprime.objects.breast_phantom import BreastPhantom
from dprime.objects.fields import Fields
from dprime.objects.label_volume import read_label_volume
from dprime.objects.regions import Regions
from dprime.systems.tomosynthesis import Tomosynthesis
from dprime.systems.volume import FAT, Volume

DEPTHS = (0.2, 0.8)  # of the thickness: slices keep clear of the plates
EQUALISATION = 0.85  # as in clinical images, most of the fall in thickness toward the skin is taken out
# One volume is cut into bands along the chest wall. The gaps, at least 10 mm, pass the blur between depths.
BANDS: dict[Split, tuple[float, float]] = {"train": (0.0, 0.36), "validation": (0.36, 0.62), "test": (0.62, 1.0)}
GAP_MM = 10.0
SMALLEST_BAND = 16  # rows


class Scanned:
    periodic = False

    def __init__(self, slices: int, **scanner: Any) -> None:
        self.chunk, self.scanner = slices, Tomosynthesis(**scanner)
        self.pixel = self.scanner.pixel

    def stamps(self, lesion: Settings, centres: Tensor) -> Tensor:
        """Of spheres that add an attenuation of 1 per millimetre."""
        return self.scanner.sphere(centres, lesion["diameter"])

    def shadows(self, volume: Volume) -> tuple[Tensor, Tensor]:
        """The line integrals, and what equalisation takes from them: most of an all-fat breast's."""
        outline = Volume(volume.attenuation.clamp_max(FAT), volume.inside, volume.spacing)
        return self.scanner.project(volume), EQUALISATION * self.scanner.project(outline)

    def scan(
        self, volume: Volume, shadows: tuple[Tensor, Tensor], generator: torch.Generator
    ) -> tuple[Tensor, Tensor, Tensor]:
        """One exposure's slices, evenly spaced in depth; where each is inside the breast; and their depths."""
        device = volume.attenuation.device
        projections = self.scanner.expose(shadows[0], generator) - shadows[1]
        shares = (torch.arange(self.chunk) + torch.rand((), generator=generator, device=device).cpu()) / self.chunk
        depths = volume.thickness * (DEPTHS[0] + (DEPTHS[1] - DEPTHS[0]) * shares)
        images = torch.stack([self.scanner.reconstruct(projections, depth) for depth in depths.tolist()])
        (y, x), (dz, dy, dx) = self.scanner.pixels(device), volume.spacing
        layers = torch.nn.functional.pad(volume.inside[(depths / dz).long()], (0, 1, 1, 1))  # with a rim of outside
        scale = 1 / self.scanner.magnification(depths.to(device))[:, None]
        rows = (y * scale / dy + layers.shape[1] / 2).long().clamp(0, layers.shape[1] - 1)
        columns = (x * scale / dx).long().clamp_max(layers.shape[2] - 1)
        return (
            images,
            layers[torch.arange(self.chunk, device=device)[:, None, None], rows[:, :, None], columns[:, None]],
            depths,
        )


class PhantomSlices(Scanned):
    """A chunk is one phantom, so no two splits share one."""

    def __init__(self, *, voxel: float, compartments: int, slices: int, **scanner: Any) -> None:
        super().__init__(slices, **scanner)
        self.phantom = BreastPhantom(voxel=voxel, compartments=compartments)

    def fields(self, split: Split, chunk: int, *, seed: int, device: torch.device) -> Fields:
        volume = self.phantom(stream(seed, "breast", split, chunk), device)
        images, inside, depths = self.scan(
            volume, self.shadows(volume), stream(seed, "exposure", split, chunk, device=device)
        )
        return Fields(images, Regions.spanning(inside), depths, torch.full((self.chunk,), chunk))


class VolumeSlices(Scanned):
    """A chunk is one exposure of the one volume. Each split sees only its own band of it."""

    def __init__(self, *, file: str, tissues: Mapping[str, str], slices: int, **scanner: Any) -> None:
        super().__init__(slices, **scanner)
        self.file, self.tissues = file, tissues
        self._on_device: dict[torch.device, tuple[Volume, tuple[Tensor, Tensor]]] = {}

    @cached_property
    def volume(self) -> Volume:
        return read_label_volume(self.file, self.tissues)

    def fields(self, split: Split, chunk: int, *, seed: int, device: torch.device) -> Fields:
        if device not in self._on_device:
            volume = Volume(self.volume.attenuation.to(device), self.volume.inside.to(device), self.volume.spacing)
            self._on_device[device] = volume, self.shadows(volume)
        images, inside, depths = self.scan(
            *self._on_device[device], stream(seed, "exposure", split, chunk, device=device)
        )
        length = min(self.volume.attenuation.shape[1] * self.volume.spacing[1], self.scanner.height * self.pixel)
        y = self.scanner.pixels(device)[0]
        low, high = ((share - 0.5) * length for share in BANDS[split])
        rows = ((y >= low + GAP_MM / 2) & (y < high - GAP_MM / 2)).nonzero()[:, 0]
        if len(rows) < SMALLEST_BAND:
            raise DprimeError(
                f"{self.file} leaves {len(rows)} rows for its {split} band, and it needs {SMALLEST_BAND}. Lower "
                "'pixel'."
            )
        rows = rows[: len(rows) // 4 * 4]  # so that they can be averaged down
        cases = torch.arange(self.chunk) + chunk * self.chunk
        return Fields(images[:, rows], Regions.spanning(inside[:, rows]), depths, cases)
