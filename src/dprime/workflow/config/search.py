"""Settings of search tasks and of their observers."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, FilePath, model_validator

from dprime.core.settings import Count, Images, NonNegative, Positive, Real, Section, Whole
from dprime.training.settings import Filters, Training
from dprime.workflow.config.tasks import Degradation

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


class PowerLaw(Section):
    kind: Literal["power_law"]
    height: Side
    """Rows of a field."""
    width: Side
    """Columns of a field."""
    exponent: NonNegative = Field(le=6)
    """The power spectrum is 1 / f^exponent."""
    mean: Real
    """Mean of a pixel."""
    sd: Positive
    """SD of a pixel, in a field of `reference_size`. Other sizes keep that spectrum's level."""
    reference_size: tuple[Side, Side]
    """Rows and columns."""


class Scan(Section):
    height: Side = 1024
    """Rows of a slice, along the chest wall."""
    width: Side = 512
    """Columns of a slice."""
    pixel: Positive = Field(0.2, ge=0.05, le=2)
    """Pixel size, in millimetres."""
    slices: Whole = Field(4, ge=2, le=50, multiple_of=2)
    """Slices taken from each exposure."""
    views: Whole = Field(15, ge=2, le=101)
    """Projections in a scan."""
    half_angle: Positive = Field(7.5, le=30)
    """The views span plus and minus this many degrees."""
    source_height: Positive = Field(700, ge=200)
    """Over the detector, in millimetres."""
    photons: Positive = 1e6
    """Detected in a square millimetre of one view, without the breast."""
    electronic_noise: NonNegative = 10
    """Its SD, in photons a pixel."""


class BreastPhantom(Scan):
    kind: Literal["breast_phantom"]
    voxel: Positive = Field(ge=0.1, le=2)
    """Voxel size within a layer, in millimetres. Layers are twice that apart."""
    compartments: Whole = Field(ge=10, le=5000)
    """Compartments in a phantom."""


class LabelVolume(Scan):
    kind: Literal["label_volume"]
    file: FilePath
    """A compressed breast as tissue labels."""
    tissues: dict[Label, Tissue] = Field({str(label): tissue for tissue, labels in VICTRE.items() for label in labels})
    """The tissue of each label."""


class Slices(Section):
    kind: Literal["slices"]
    table: FilePath
    """A table of slices and of their lesions."""
    columns: dict[str, str] = Field(default_factory=dict)
    """The table's column for each [role](tables.md#columns) that its name does not tell, as `{patient: MRN}`."""
    pixel: Positive
    """Pixel size, in millimetres."""


class Lesion(Section):
    shape: Literal["disc", "gaussian", "sphere"]
    """`disc` or `gaussian` in noise, `sphere` in a breast."""
    diameter: Positive = Field(ge=0.05, le=200)
    """Pixels in noise (a Gaussian's at half maximum), millimetres in a breast."""
    amplitude: Positive | None
    """The reference: its peak in noise, its added attenuation per mm in a breast. Null: set by `dprime`."""
    dprime: Positive | None
    """Sets the amplitude at which the observer `cho`, told the location, has this d' on validation hr images."""
    matched_pc: Annotated[Real, Field(ge=0.55, le=0.95)] | None
    """Find the amplitude at which each observer reaches this proportion correct. Null: test at the reference alone."""

    @model_validator(mode="after")
    def _check_amplitude(self) -> Self:
        if self.amplitude is None and self.dprime is None:
            raise ValueError("needs an amplitude or a dprime")
        return self


class Lesions(Section):
    calcification: Lesion
    mass: Lesion


class SearchTask(Section):
    kind: Literal["search"]
    background: Annotated[PowerLaw | BreastPhantom | LabelVolume | Slices, Field(discriminator="kind")]
    signal: Literal["calcification", "mass", "either"]
    """What half of the cases hold, where a study does not vary it. `either` is the paper's mixed task."""
    lesions: Lesions
    degradation: Degradation
    margin: Whole = Field(ge=0)
    """No lesion lies, and nobody searches, within this many pixels of the image's or the breast's edge."""
    pixels_per_degree: Positive
    """Of the display, for the eye filter and the channels."""
    template_size: Whole = Field(ge=16, le=1024, multiple_of=2)
    """Where a version's spectrum is not known, it and the templates are estimated on patches of this size."""
    training_images: Images
    """Images for that estimate. Of slices, also the number stored for networks to train on."""
    validation_images: Images
    """Cases on which thresholds are chosen, both classes together."""
    test_images: Images
    """Cases on which results are reported, both classes together."""
    fidelity_images: Images
    """The first so many test cases give MSE, PSNR and SSIM."""


class Prewhitening(Section):
    kind: Literal["prewhitening"]
    pooling: Literal["mean", "max"]
    """Of the likelihood ratio over locations."""


class NPWE(Section):
    kind: Literal["npwe"]
    alpha: NonNegative
    """The eye filter is rho^alpha exp(-beta rho^gamma), rho in cycles a degree."""
    beta: NonNegative
    """See `alpha`."""
    gamma: Positive
    """See `alpha`."""


class ScanningCHO(Section):
    kind: Literal["scanning_cho"]
    frequencies: list[Positive] = Field(min_length=1, max_length=16)
    """Centres of the one-octave bands, in cycles a degree."""
    orientations: Whole = Field(ge=1, le=16)
    """Evenly spaced orientations."""


class SearchTraining(Training):
    patch: Side | None
    """Train on patches of this many pixels a side, new in each epoch, or on whole images if null."""
    gains: tuple[Positive, Positive]
    """Training lesions are uniform over this range, in multiples of the reference amplitude."""


class ConvNet(Section):
    kind: Literal["convnet"]
    filters: Filters
    """Filters in each convolution."""
    training: SearchTraining


class Stage(Section):
    layers: Literal["heads", "all"]
    steps: Count
    learning_rate: Positive


class StagedTraining(Section):
    images: Images
    """Size of the training set, both classes together."""
    validation_images: Images
    """The first so many validation cases choose the weights."""
    batch: Whole = Field(ge=1, le=250)
    """Images, or patches, in a step."""
    patch: Side | None
    """Train on patches of this many pixels a side, or on whole images if null."""
    gains: tuple[Positive, Positive]
    """Training lesions are uniform over this range, in multiples of the reference amplitude."""
    stages: list[Stage] = Field(min_length=1)
    """In turn: which `layers` learn (`heads` or `all`), for how many `steps`, at what `learning_rate`."""
    optimiser: Literal["adam", "sgd"]
    """`sgd` has momentum 0.9, and gradients cut to norm 5."""
    cosine_decay: bool
    """Within each stage, warm the rate up and then lower it to zero."""
    validate_every: Count
    """Steps between two validations."""
    patience: Count
    """End a stage after this many validations without a new best."""


class MaskRCNN(Section):
    kind: Literal["mask_rcnn"]
    backbone: str = Field(min_length=1)
    """A ResNet-50: its name on Hugging Face, a local .safetensors file, or `random`."""
    regions: Whole = Field(ge=4, le=2000)
    """Proposed regions that the second stage weighs in each image."""
    most_images: Images
    """It reads only the first so many validation and test cases, being slow."""
    training: StagedTraining


SearchObserver = Annotated[Prewhitening | NPWE | ScanningCHO | ConvNet | MaskRCNN, Field(discriminator="kind")]
