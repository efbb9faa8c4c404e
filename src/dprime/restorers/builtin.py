"""The restorers that come with dprime. Each names the network that does its work."""

import math
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field

from dprime.core.restorer import Restorer
from dprime.core.settings import Positive, Whole
from dprime.core.system import System
from dprime.core.words import name_of
from dprime.errors import DprimeError
from dprime.restorers.settings import DetectionStage, GANTraining, RestorerTraining
from dprime.training.settings import Blocks, Filters, Kernel, Network

if TYPE_CHECKING:
    from dprime.restorers.network import RestorerNetwork


class Bicubic(Restorer):
    """Bicubic interpolation of the measured pixels, as in MATLAB's imresize: the baseline of super-resolution.

    Examples:
        >>> import dprime as dp
        >>> system = dp.ImagingSystem(blur_sd=0, downsampling=2, sigma_p=0, sigma_g=1)
        >>> lr = dp.simulate(dp.Task(dp.PowerLaw(size=32), dp.Disc(diameter=5)), system, test_images=10)
        >>> next(lr.restored(dp.Bicubic()).batches()).images.shape
        torch.Size([10, 32, 32])
    """

    kind: Literal["bicubic"] = "bicubic"
    scale: Whole = 1  # taken from the system

    def describe(self) -> str:
        return "bicubic interpolation"

    def for_system(self, system: System) -> Self:
        return self.replace(scale=system.grid)

    def receptive_field(self, system: System) -> int:
        return 2 * system.grid

    def network(self) -> "RestorerNetwork":
        from dprime.restorers.classical import BicubicInterpolation

        return BicubicInterpolation(scale=self.scale)


class Wiener(Restorer):
    """The linear filter whose output has the least MSE on training images.

    Examples:
        >>> import dprime as dp
        >>> system = dp.ImagingSystem(blur_sd=1, sigma_p=0, sigma_g=1)
        >>> lr = dp.simulate(dp.Task(dp.PowerLaw(size=32), dp.Disc(diameter=5)), system, test_images=10)
        >>> next(lr.restored(dp.Wiener(kernel=5)).batches()).images.shape
        torch.Size([10, 32, 32])
    """

    kind: Literal["wiener"] = "wiener"
    kernel: Kernel = 15
    """Size of the filter, in pixels."""

    def describe(self) -> str:
        return f"a Wiener filter of {self.kernel} × {self.kernel} pixels"

    def receptive_field(self, system: System) -> int:
        return self.kernel // 2

    def network(self) -> "RestorerNetwork":
        from dprime.restorers.classical import WienerFilter

        return WienerFilter(kernel=self.kernel)


class GaussianSmoothing(Restorer):
    """A Gaussian filter: the baseline that any denoiser must beat.

    Examples:
        >>> import dprime as dp
        >>> system = dp.ImagingSystem(blur_sd=0, sigma_p=0, sigma_g=50)
        >>> lr = dp.simulate(dp.Task(dp.PowerLaw(size=32), dp.Disc(diameter=5)), system, test_images=10)
        >>> bool(next(lr.restored(dp.GaussianSmoothing(sd=1)).batches()).images.std() < next(lr.batches()).images.std())
        True
    """

    kind: Literal["gaussian"] = "gaussian"
    sd: Annotated[Positive, Field(ge=0.1, le=16)] | None = None
    """In pixels. If null, the one of up to 2.8 that gives the least MSE on training images."""

    def describe(self) -> str:
        return f"a Gaussian filter of SD {self.sd:g} pixels" if self.sd else "the Gaussian filter with the least MSE"

    def receptive_field(self, system: System | None = None) -> int:
        return math.ceil(4 * self.sd) if self.sd else 10

    def network(self) -> "RestorerNetwork":
        from dprime.restorers.classical import GaussianFilter

        return GaussianFilter(sd=self.sd, radius=self.receptive_field())


class Sense(Restorer):
    """SENSE reconstruction from an MRI's k-space, with the true sensitivities of its coils.

    Examples:
        >>> import dprime as dp
        >>> lr = dp.simulate(dp.Task(dp.PowerLaw(size=32), dp.Disc(diameter=5)), dp.MRI(acceleration=2), test_images=10)
        >>> next(lr.restored(dp.Sense(regularisation=0.001)).batches()).images.shape
        torch.Size([10, 32, 32])
    """

    kind: Literal["sense"] = "sense"
    regularisation: Annotated[Positive, Field(ge=1e-6, le=100)] | None = None
    """Its Tikhonov weight. If null, the one from 0.0001 to 0.1 that gives the least MSE on training images."""

    def describe(self) -> str:
        weight = (
            f"a Tikhonov weight of {self.regularisation:g}"
            if self.regularisation
            else "the Tikhonov weight of least MSE"
        )
        return f"SENSE, with the true sensitivities and {weight}"

    def for_system(self, system: System) -> Self:
        if system.kind != "mri":
            raise DprimeError(f"The restorer sense is for the system mri, not {system.kind}.")
        return self

    def network(self) -> "RestorerNetwork":
        from dprime.restorers.classical import SenseReconstruction

        return SenseReconstruction(regularisation=self.regularisation)


class UNetRestorer(Restorer, Network):
    kind: Literal["unet"] = "unet"
    levels: Whole = Field(default=2, ge=1, le=6)
    """How many times it halves the image."""
    filters: Filters = 16
    """At full size. Each level has twice as many as the one before."""
    training: RestorerTraining = RestorerTraining()

    def describe(self) -> str:
        return f"a U-Net of {self.levels:g} levels and {self.filters:g} filters, {self.training.describe()}"

    def network(self) -> "RestorerNetwork":
        from dprime.restorers.unet import UNet

        return UNet(levels=self.levels, filters=self.filters, mixed_precision=bool(self.mixed_precision))


class SRCNNRestorer(Restorer, Network):
    kind: Literal["srcnn"] = "srcnn"
    layers: Whole = Field(ge=2, le=50)
    """Number of convolutions."""
    filters: Filters
    """Filters in each layer but the last."""
    first_kernel: Kernel
    """Size of the first convolution, in pixels."""
    kernel: Kernel
    """Size of the others."""
    training: RestorerTraining = RestorerTraining()
    detection: DetectionStage | None = None
    """A second stage, with a [detection loss](task-aware.md)."""

    def describe(self) -> str:
        text = (
            f"an SRCNN of {self.layers} layers with {self.filters} filters, whose kernels were {self.first_kernel} "
            f"pixels wide in the first layer and {self.kernel} in the others, {self.training.describe()}"
        )
        if stage := self.detection:
            text += (
                f", and then for up to {stage.steps:,} steps at a rate of {stage.learning_rate:g} on MSE − w d′², with "
                f"the d′ of the observer {name_of(stage.observer)} and w = {stage.weight:g}"
            )
        return text

    def receptive_field(self, system: System) -> int:
        return self.first_kernel // 2 + (self.layers - 1) * (self.kernel // 2)

    def network(self) -> "RestorerNetwork":
        from dprime.restorers.srcnn import SRCNN

        sizes = self.model_dump(include={"layers", "filters", "first_kernel", "kernel"})
        return SRCNN(**sizes, mixed_precision=bool(self.mixed_precision))


class SRGANRestorer(Restorer, Network):
    kind: Literal["srgan"] = "srgan"
    blocks: Blocks
    """Residual blocks in the generator."""
    filters: Filters
    """Filters in each."""
    training: GANTraining = GANTraining()

    def describe(self) -> str:
        blocks = "block" if self.blocks == 1 else "blocks"
        return f"an SRGAN with {self.blocks} residual {blocks} of {self.filters} filters, {self.training.describe()}"

    def receptive_field(self, system: System) -> int:
        return 9 + 2 * self.blocks

    def network(self) -> "RestorerNetwork":
        from dprime.restorers.srgan import SRGAN

        return SRGAN(blocks=self.blocks, filters=self.filters, mixed_precision=bool(self.mixed_precision))
