"""Tomosynthesis slices as backgrounds: of our phantoms, or of one label volume."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BeforeValidator, Field, FilePath

from dprime.core.chunks import Split
from dprime.core.settings import NonNegative, Positive, Whole
from dprime.core.user_files import stamp
from dprime.errors import DprimeError
from dprime.objects.field_background import FieldBackground

if TYPE_CHECKING:
    import torch
    from torch import Tensor

    from dprime.objects.fields import Fields
    from dprime.systems.tomosynthesis import Tomosynthesis
    from dprime.systems.volume import Volume

Side = Annotated[Whole, Field(ge=32, le=4096)]
Label = Annotated[str, BeforeValidator(str), Field(pattern=r"^-?\d+$")]
Tissue = Literal["air", "fat", "gland", "skin", "ligament"]
# The labels of the FDA's VICTRE phantoms. The paddle (50) is left out, and a mass (200) is filled with fat.
VICTRE: dict[Tissue, tuple[int, ...]] = {
    "air": (0, 50),
    "fat": (1, 200),
    "skin": (2, 33),
    "gland": (29, 40, 95, 125, 150, 225),
    "ligament": (88,),
}
# One volume is cut into bands along the chest wall. The gaps, at least 10 mm, pass the blur between depths.
BANDS: dict[Split, tuple[float, float]] = {"train": (0.0, 0.36), "validation": (0.36, 0.62), "test": (0.62, 1.0)}
GAP_MM = 10.0
SMALLEST_BAND = 16  # rows


class Scanned(FieldBackground):
    height: Side = 1024
    """Rows of a slice, along the chest wall."""
    width: Side = 512
    """Columns of a slice."""
    pixel: Positive = Field(default=0.2, ge=0.05, le=2)
    """Pixel size, in millimetres."""
    slices: Whole = Field(default=4, ge=2, le=50, multiple_of=2)
    """Slices taken from each exposure."""
    views: Whole = Field(default=15, ge=2, le=101)
    """Projections in a scan."""
    half_angle: Positive = Field(default=7.5, le=30)
    """The views span plus and minus this many degrees."""
    source_height: Positive = Field(default=700, ge=200)
    """Over the detector, in millimetres."""
    photons: Positive = 1e6
    """Detected in a square millimetre of one view, without the breast."""
    electronic_noise: NonNegative = 10
    """Its SD, in photons a pixel."""

    def describe_details(self) -> list[str]:
        return [
            f"A scan had {self.views} views over ±{self.half_angle:g}°, from a source at {self.source_height:g} mm, "
            f"with {self.photons:g} photons per square millimetre and view, and electronic noise of "
            f"{self.electronic_noise:g} photons per pixel. Slices were filtered backprojections on pixels of "
            f"{self.pixel:g} mm."
        ]

    @property
    def chunk(self) -> int:
        return self.slices

    @property
    def sides(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def pixel_size(self) -> float:
        return self.pixel

    @cached_property
    def scanner(self) -> Tomosynthesis:
        from dprime.systems.tomosynthesis import Tomosynthesis

        return Tomosynthesis(**{name: getattr(self, name) for name in Tomosynthesis.__dataclass_fields__})

    def spheres(self, centres: Tensor, diameter: float) -> Tensor:
        return self.scanner.sphere(centres, diameter)


class BreastSlices(Scanned):
    """Tomosynthesis slices of stand-in breast phantoms. No two splits share a phantom.

    Examples:
        >>> import dprime as dp
        >>> slices = dp.BreastSlices(height=576, width=256, pixel=0.35, voxel=0.45)
        >>> dp.Task(slices, dp.Gaussian(diameter=20, contrast=0.01), anywhere=True).background.sides
        (576, 256)
    """

    kind: Literal["breast_phantom"] = "breast_phantom"
    voxel: Positive = Field(default=0.2, ge=0.1, le=2)
    """Voxel size within a layer, in millimetres. Layers are twice that apart."""
    compartments: Whole = Field(default=400, ge=10, le=5000)
    """Compartments in a phantom."""

    def describe(self) -> str:
        return "simulated tomosynthesis slices of stand-in breast phantoms"

    def describe_details(self) -> list[str]:
        phantom = f"Each phantom had {self.compartments} compartments, in voxels of {self.voxel:g} mm."
        return [phantom, *super().describe_details()]

    def caveats(self) -> list[str]:
        return ["The phantoms and lesions are our own stand-ins for the paper's, so published values are no target."]

    def fields(self, split: Split, chunk: int, *, seed: int, device: torch.device, repeat: int = 0) -> Fields:
        import torch

        from dprime.core.streams import stream
        from dprime.objects.breast_phantom import BreastPhantom
        from dprime.objects.fields import Fields
        from dprime.objects.regions import Regions
        from dprime.objects.scanning import scan, shadows_of

        phantom = BreastPhantom(voxel=self.voxel, compartments=self.compartments)
        volume = phantom(stream(seed, "breast", split, chunk), device)
        exposure = stream(seed, "exposure", split, chunk, device=device)
        images, inside, depths = scan(self.scanner, self.slices, volume, shadows_of(self.scanner, volume), exposure)
        return Fields(images, Regions.spanning(inside), depths, torch.full((self.slices,), chunk))


class VolumeSlices(Scanned):
    """A chunk is one exposure of the one volume. Each split sees only its own band of it."""

    kind: Literal["label_volume"] = "label_volume"
    file: FilePath
    """A compressed breast as tissue labels."""
    tissues: dict[Label, Tissue] = Field({str(label): tissue for tissue, labels in VICTRE.items() for label in labels})
    """The tissue of each label."""

    def describe(self) -> str:
        return "simulated tomosynthesis slices of one label volume"

    def caveats(self) -> list[str]:
        return [
            "All slices come from one volume, split into three bands that do not touch. Results and intervals are "
            "for that volume's test band alone."
        ]

    def file_hashes(self) -> list[str]:
        """The file may be only a header, with its data beside it."""
        stem = self.file.name.partition(".")[0]
        return [stamp(sorted(each for each in self.file.parent.iterdir() if each.name.partition(".")[0] == stem))]

    def fields(self, split: Split, chunk: int, *, seed: int, device: torch.device, repeat: int = 0) -> Fields:
        import torch

        from dprime.core.streams import stream
        from dprime.objects.fields import Fields
        from dprime.objects.label_volume import read_label_volume
        from dprime.objects.regions import Regions
        from dprime.objects.scanning import scan, shadows_of

        if device not in self._projected:
            volume = read_label_volume(str(self.file), self.tissues)
            volume.attenuation, volume.inside = volume.attenuation.to(device), volume.inside.to(device)
            self._projected[device] = volume, shadows_of(self.scanner, volume)
        volume, shadows = self._projected[device]
        exposure = stream(seed, "exposure", split, chunk, device=device)
        images, inside, depths = scan(self.scanner, self.slices, volume, shadows, exposure)
        length = min(volume.attenuation.shape[1] * volume.spacing[1], self.scanner.height * self.pixel)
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

    @cached_property
    def _projected(self) -> dict[torch.device, tuple[Volume, tuple[Tensor, Tensor]]]:
        return {}
