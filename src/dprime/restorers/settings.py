"""Settings of restorers, and of their training."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, FilePath, model_validator

from dprime.core.chunks import CHUNK
from dprime.core.settings import Count, Images, Name, NonNegative, OwnCode, Positive, Section, Span, Whole, listed
from dprime.training.settings import Blocks, Filters, Kernel, Training


class RestorerTraining(Training):
    patch: Annotated[Whole, Field(ge=8)] | None
    """Train on random patches of this many output pixels a side, or on whole images if null."""


class AdversarialStage(Section):
    steps: Count
    """Most steps of the second stage, which follows training on MSE alone."""
    learning_rate: Positive
    """Of both networks in that stage."""
    weight: NonNegative
    """The generator's loss is MSE + weight * adversarial loss."""
    filters: Filters
    """Filters in the discriminator's first layer."""


class GANTraining(RestorerTraining):
    adversarial: AdversarialStage


class DetectionStage(Section):
    weight: NonNegative
    """The loss is MSE - weight * d'^2."""
    observer: Name
    """Whose d': a channelised observer under `observers`."""
    images: Images
    """Backgrounds that it is trained on, 250 in a step."""
    validation_images: Images
    """The first so many validation backgrounds choose the weights."""
    steps: Count
    """Most steps of this stage, which follows training on MSE alone."""
    learning_rate: Positive
    """Adam's learning rate, at its highest."""
    validate_every: Count
    """Steps between two validations."""
    patience: Count
    """Stop after this many validations without a new best."""


class SRCNN(Section):
    kind: Literal["srcnn"]
    layers: Whole = Field(ge=2, le=50)
    """Number of convolutions."""
    filters: Filters
    """Filters in each layer but the last."""
    first_kernel: Kernel
    """Size of the first convolution, in pixels."""
    kernel: Kernel
    """Size of the others."""
    training: RestorerTraining
    detection: DetectionStage | None = None
    """A second stage, with a [detection loss](task-aware.md)."""


class SRGAN(Section):
    kind: Literal["srgan"]
    blocks: Blocks
    """Residual blocks in the generator."""
    filters: Filters
    """Filters in each."""
    training: GANTraining


class Bicubic(Section):
    kind: Literal["bicubic"]


class Wiener(Section):
    kind: Literal["wiener"]
    kernel: Kernel
    """Size of the filter, in pixels."""


class OwnTraining(RestorerTraining):
    images: Images = 4000
    validation_images: Images = 100
    batch: Whole = Field(16, ge=2, le=CHUNK)
    steps: Count = 2000
    learning_rate: Positive = 0.001
    cosine_decay: bool = True
    validate_every: Count = 200
    patience: Count = 5
    patch: Annotated[Whole, Field(ge=8)] | None = 48


class Declared(Section):
    scale: Whole = Field(ge=1, le=16)
    """Output pixels a side for each input pixel: the task's downsampling, or 1 to be given interpolated lr images."""
    allow: Annotated[list[Literal["shift", "clipping", "levels"]], BeforeValidator(listed)] = Field([])
    """Faults of its output that are noted in the report, instead of stopping the run."""


def _grey_or_colour(channels: int) -> int:
    if channels not in (1, 3):
        raise ValueError(
            "only the channels of a colour image can all hold the image. For real and imaginary parts, or a map of the "
            "noise, wrap the model in a function of one channel that fills in the others"
        )
    return channels


def _fraction(value: Any) -> Any:
    if isinstance(value, str) and (parts := re.fullmatch(r"([\d.]+) */ *([1-9][\d.]*)", value)):
        return float(parts[1]) / float(parts[2])
    return value


class Wired(Declared):
    channels: Annotated[Whole, AfterValidator(_grey_or_colour)] = 1
    """1, or 3 for a model of colour images: the image is copied to each, and the output's channels are averaged."""
    layout: Literal["nchw", "nhwc"] = "nchw"
    """The order of its axes."""
    range: Span | None = None
    """The values that it expects, such as [0, 1]. Null: it is given the images' own."""
    window: Span | None = None
    """The images' values that map to `range`. Null: those of the training images, with a quarter to spare each way."""
    noise_sd: Annotated[Positive, BeforeValidator(_fraction)] | None = None
    """The SD of the noise that it was trained for, in its own units, such as 25/255. The window is set to give that."""
    tile: Annotated[Whole, Field(ge=8)] | None = None
    """Run it on tiles of this many input pixels a side. A model that fixes its input's size is tiled at that."""
    overlap: Annotated[Whole, Field(ge=0)] | None = None
    """Input pixels dropped along a tile's inner edges. Null: a quarter of the tile."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.window and not self.range:
            raise ValueError("a window needs the range that it maps to")
        if self.window and self.noise_sd:
            raise ValueError("noise_sd sets the window, so give only one of the two")
        if self.tile and 2 * (self.overlap or 0) >= self.tile:
            raise ValueError("overlap must be under half of the tile")
        return self


class PythonRestorer(OwnCode, Wired):
    weights: FilePath | None = None
    """A .safetensors file, or a state dict saved by torch.save."""
    weights_key: str | None = None
    """Which entry of that file, if it holds several sets of weights."""
    training: OwnTraining | None = None


class ExportedRestorer(Wired):
    kind: Literal["torch_export"]
    file: FilePath
    """As written by torch.export.save."""
    training: OwnTraining | None = None


class OnnxRestorer(Wired):
    kind: Literal["onnx"]
    file: FilePath
    """An ONNX model with one input and one output."""


class ExternalRestorer(Declared):
    kind: Literal["external"]
    folder: Path
    """Where `dprime export` writes lr images, and restored ones are looked for."""
    format: Literal["npy", "mat", "tif"] = "npy"
    """Of the exported files."""


Restorer = Annotated[
    SRCNN | SRGAN | Bicubic | Wiener | PythonRestorer | ExportedRestorer | OnnxRestorer | ExternalRestorer,
    Field(discriminator="kind"),
]
