"""Settings of backgrounds, signals and imaging systems."""

from typing import Annotated, Literal, Self

from pydantic import Field, FilePath, model_validator

from dprime.core.settings import Count, Images, NonNegative, OwnCode, Positive, Real, Section, Whole
from dprime.evaluation.settings import StackFile


class ClusteredLumpy(Section):
    kind: Literal["clustered_lumpy"]
    size: Whole = Field(ge=16, le=512)
    """Width and height of an image, in pixels."""
    clusters: Positive = Field(le=10_000)
    """Mean number of clusters in an image."""
    blobs_per_cluster: Positive = Field(le=1000)
    """Mean number of blobs in a cluster."""
    cluster_sd: Positive = Field(le=512)
    """SD of the blobs about their cluster's centre, in pixels."""
    long_axis: Positive
    """The blob's Lx, in pixels."""
    short_axis: Positive
    """The blob's Ly, in pixels."""
    alpha: Positive
    """The blob is exp(-alpha r^beta / L)."""
    beta: Positive = Field(le=4)
    """See `alpha`."""
    convention: Literal["paper", "kupinski"]
    """`kupinski` has sub-pixel centres, one angle a cluster and a padded field. It is far slower on a CPU."""


class OwnBackground(OwnCode):
    size: Whole = Field(128, ge=16, le=512)
    """Width and height of an image, in pixels."""


class ImportedBackgrounds(Section):
    kind: Literal["images"]
    images: StackFile
    size: Whole = Field(128, ge=16, le=512)
    """Width and height of the squares that are cut from them, in pixels."""
    images_per_case: Count = 1
    """Images in a row that are of one patient. They stay in one split, and count as one cluster."""
    slope: Positive = 1
    """A background is slope * value + offset."""
    offset: Real = 0
    """See `slope`."""


Background = Annotated[ClusteredLumpy | OwnBackground | ImportedBackgrounds, Field(discriminator="kind")]


class RayleighSignal(Section):
    kind: Literal["rayleigh"]
    length: Whole = Field(ge=3)
    """L: the line's length, and 2 more than the distance between the two points, in pixels."""
    sd: Positive = Field(ge=0.1)
    """SD of the Gaussian at each point, in pixels."""
    amplitude: Positive
    """Each signal's brightest pixel."""


class CalcificationSignal(Section):
    kind: Literal["calcifications"]
    contrast: tuple[Positive, Positive]
    """The range of c in f (1 + c s)."""
    file: FilePath | None
    """Your copy of MaskMC.mat, or null for generated clusters."""

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.contrast[0] > self.contrast[1]:
            raise ValueError(f"contrast must be [low, high], not {list(self.contrast)}")
        return self


class Degradation(Section):
    blur_sd: NonNegative = Field(le=64)
    """SD of the Gaussian blur of lr images, in pixels."""
    downsampling: Whole = Field(ge=1, le=16)
    """lr images are sampled down by this factor, and interpolated back up."""
    resampling: Literal["average", "bicubic"] = "average"
    """How they are sampled down. `bicubic` is MATLAB's imresize, on which most published networks were trained."""
    sigma_p: NonNegative
    """The noise variance of a pixel f is sigma_p^2 f + sigma_g^2."""
    sigma_g: NonNegative
    """See `sigma_p`."""
    noise_gain: Positive = 1
    """The SD of lr images' noise over that of hr images': 2 for a quarter of the dose."""
    poisson: bool
    """Draw the first term as true Poisson counts, not as Gaussian noise."""


class Task(Section):
    kind: Literal["detection"]
    signal: Annotated[RayleighSignal | CalcificationSignal | OwnCode, Field(discriminator="kind")]
    degradation: Degradation
    crop: Whole = Field(ge=8)
    """Observers see this many pixels a side, about the centre."""
    validation_images: Images
    """Cases on which every choice is made, both classes together."""
    test_images: Images
    """Cases on which results are reported, both classes together."""
    fidelity_images: Images
    """The first so many test cases are restored whole, for MSE, PSNR and SSIM."""
    stored_training_images: Whole = Field(ge=0)
    """Training images kept in each version's store, for observers that reread them. Others are simulated."""
