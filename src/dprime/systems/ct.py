"""Computed tomography. The defaults are the scanner of the US FDA's low-contrast detectability protocol, LCD_CT."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, model_validator

from dprime.core.settings import NonNegative, Positive, Real, Whole
from dprime.core.system import Resolution, System
from dprime.core.task import Objects, Task
from dprime.errors import DprimeError

if TYPE_CHECKING:
    from torch import Generator, Tensor

    from dprime.systems.ct_scan import Scan

USUAL_BODY = 200.0  # mm


class CT(System):
    """A fan-beam CT scanner at one energy, with Poisson counts and filtered backprojection.

    Objects and images are in HU, with shape (n, height, width). The objects may be a region of a disc of water, and
    only that region is then reconstructed. The hr images are the objects themselves. `measure` returns line integrals,
    with shape (n, views, cells).

    Examples:
        >>> import dprime as dp
        >>> task = dp.Task(dp.LowContrastPhantom(size=32), dp.Insert(diameter=5))
        >>> batch = next(dp.simulate(task, dp.CT(dose=100), test_images=100).batches())
        >>> 22 < float(batch.images[batch.labels == 0].std()) < 23.5
        True
    """

    kind: Literal["ct"] = "ct"
    dose: Positive = Field(default=100, ge=0.001, le=100_000)
    """In per cent of `photons`."""
    photons: Positive = Field(default=3e5, ge=1, le=1e10)
    """In a cell and a view at 100% dose, with nothing in the beam."""
    cutoff: Positive = Field(default=2.05, ge=0.5, le=1000)
    """The filter is the ramp times (1 + cos(2 pi f / cutoff)) / 2, f in cycles a cell. 2.05 is sharp, and 0.85 soft."""
    pixel: Positive = Field(default=340 / 512, ge=0.01)
    """Of objects and images, in mm."""
    size: Whole = Field(default=512, ge=2, le=2048)  # of the objects, which a task sets
    centre: tuple[Real, Real] = (0, 0)
    """Where the objects' central pixel lies: mm below the scanner's centre, and to its right. An insert sets this."""
    body: NonNegative | None = None
    """The diameter in mm of a disc of water about the objects, or 0. If null, 200 for objects that fit within that."""
    water: Positive = Field(default=0.02059, le=1)
    """The attenuation of water, a mm."""
    views: Whole = Field(default=580, ge=4, le=10_000)
    """Over 360 degrees."""
    cells: Whole = Field(default=900, ge=8, le=4096)
    """Of the detector, which lies on an arc about the source."""
    cell: Positive = 1
    """The width of one, in mm."""
    offset: Real = 1.25
    """How many cells the detector is moved sideways."""
    source_to_centre: Positive = 595
    """In mm."""
    source_to_detector: Positive = 1085.6
    """In mm."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.source_to_detector <= self.source_to_centre:
            raise ValueError("source_to_detector must be more than source_to_centre")
        if self.cells * self.cell > 2 * self.source_to_detector:
            raise ValueError("cells x cell must be under twice source_to_detector")
        return self

    def describe(self) -> str:
        body = f", within a disc of water of {self.water_disc:g} mm" if self.water_disc else ""
        return (
            f"Objects were scanned by fan-beam CT{body}: {self.views:g} views over 360 degrees, {self.cells:g} cells "
            f"of {self.cell:g} mm on an arc, and {self.source_to_centre:g} mm from the source to the centre and "
            f"{self.source_to_detector:g} mm to the detector. Counts were Poisson, at one energy and with no bowtie, "
            f"at {self.dose:g}% of {self.photons:g} photons a cell and view. Images were filtered backprojections on "
            f"pixels of {self.pixel:.3g} mm, with the ramp times (1 + cos(2πf / {self.cutoff:g})) / 2, f in cycles a "
            "cell."
        )

    @property
    def baseline(self) -> str:
        return "fbp"

    @property
    def pixel_mm(self) -> float:
        return self.pixel

    @property
    def water_disc(self) -> float:
        """The diameter of the disc of water. Wider objects, such as whole slices, bring their own body."""
        if self.body is not None:
            return self.body
        return USUAL_BODY if self.size * self.pixel < USUAL_BODY else 0.0

    def for_task(self, task: Task) -> Self:
        if task.anywhere:
            raise DprimeError("CT needs a signal in a known place: a search cannot be simulated with it.")
        disc, body = task.signal.exact_disc, task.background.body if self.body is None else self.body
        changes = {"size": task.background.size, "centre": disc.place if disc else self.centre, "body": body}
        placed = self.model_copy(update=changes)
        placed._check_fit(math.hypot(*placed.centre) + (disc.diameter / 2 if disc else 0))
        return placed

    def project(self, objects: Tensor) -> Tensor:
        """The line integrals of objects (n, size, size), without noise. They have a gradient."""
        return self.expected(self._as_cases(objects))[:, 0]

    @property
    def has_known_noise(self) -> bool:
        return True

    def expected(self, objects: Objects) -> Tensor:
        scan = self._scan(objects.images, whole=True)
        return scan.sinograms(scan.integrals(objects)).reshape(*objects.labels.shape, 1, self.views, self.cells)

    def noise_variance(self, expected: Tensor) -> Tensor:
        """The logarithm of a Poisson count has the variance 1 / its mean."""
        return expected.exp() / (self.photons * self.dose / 100)

    def measure(self, objects: Tensor, random: Generator) -> Tensor:
        return self.image(objects, "measurement", random)[..., 0, :, :]

    def reconstruct(self, measurement: Tensor) -> Tensor:
        if measurement.shape[1:] != (self.views, self.cells):
            raise DprimeError(
                f"Sinograms must be of (n, {self.views} views, {self.cells} cells), not {tuple(measurement.shape)}."
            )
        scan, by_view = self._scan(measurement, whole=True), measurement.float().permute(1, 2, 0)[:, :, None]
        return scan.images((by_view[views] for views in scan.beam.blocks), len(measurement))

    def reference(self, objects: Tensor, random: Generator) -> Tensor:
        return self._scan(objects, whole=False).within_body(objects)

    def physics(self, device: Any = "cpu") -> Any:
        from dprime.systems.ct_scan import CTPhysics

        return CTPhysics(self)

    def image(self, objects: Tensor, resolution: Resolution, random: Generator) -> Tensor:
        return self.image_cases(self._as_cases(objects), resolution, random, objects.shape[-3])

    def image_cases(self, objects: Objects, resolution: Resolution, random: Generator, count: int) -> Tensor:
        from dprime.core.modules import needs_gradient

        drawn, objects = len(objects.backgrounds), objects.first(count)
        if resolution == "hr":
            return self.reference(objects.images, random)
        if needs_gradient(objects.images):
            raise DprimeError("Poisson counts have no gradient. Detach the objects, or use `project`.")
        scan = self._scan(objects.images, whole=resolution == "measurement")
        blocks = scan.measured(objects, random, drawn)
        if resolution == "measurement":
            return scan.sinograms(blocks).view(*objects.labels.shape, 1, self.views, self.cells)
        return scan.images(blocks, objects.labels.numel()).reshape(objects.images.shape)

    def _as_cases(self, objects: Tensor) -> Objects:
        if objects.ndim not in (3, 4) or objects.shape[-2:] != (self.size, self.size):
            raise DprimeError(
                f"This CT takes objects of (n, {self.size}, {self.size}), not {tuple(objects.shape)}. Set its size."
            )
        return Objects.of(objects.float())

    def _scan(self, like: Tensor, *, whole: bool) -> Scan:
        from dprime.systems.ct_scan import Scan

        self._check_fit(0)
        return Scan(self, like.device, whole=whole)

    def _check_fit(self, signal_radius: float) -> None:
        """`signal_radius` is how far from the scanner's centre the signal reaches."""
        half_fan = (self.cells / 2 - abs(self.offset)) * self.cell / self.source_to_detector
        field, grid = 2 * self.source_to_centre * math.sin(half_fan), self.size * self.pixel
        if (width := self.water_disc or grid + 2 * math.hypot(*self.centre)) > field:
            raise DprimeError(
                f"The objects span {width:.4g} mm, but the CT's field of view is {field:.4g} mm. Give it more cells."
            )
        if math.hypot(*self.centre) + grid / math.sqrt(2) > 0.9 * self.source_to_centre:
            raise DprimeError(f"Images of {grid:.4g} mm would reach the CT's source. Lower its pixel, or their size.")
        if self.water_disc and signal_radius > self.water_disc / 2:
            raise DprimeError(f"The signal lies outside the disc of water, which is {self.water_disc:g} mm wide.")
