"""A user's model as a restorer: from Python code, a torch.export file or an ONNX file, or run elsewhere."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, FilePath, model_validator

from dprime.core.component import UserCode
from dprime.core.restorer import Restorer
from dprime.core.settings import Positive, Section, Span, Whole, listed
from dprime.core.user_files import content_hashes, stamp
from dprime.io.exchange import Part, restored_file
from dprime.io.image_files import stack_files
from dprime.restorers.settings import RestorerTraining

if TYPE_CHECKING:
    from dprime.restorers.exchange import RestoredElsewhere
    from dprime.restorers.network import RestorerNetwork


class Declared(Section):
    scale: Whole = Field(ge=1, le=16)
    """Output pixels a side for each input pixel: the task's downsampling, or 1 to be given interpolated lr images."""
    allow: Annotated[list[Literal["shift", "clipping", "levels"]], BeforeValidator(listed)] = Field(
        default_factory=list
    )
    """Faults of its output that are noted in the report, instead of stopping the run."""


def _grey_or_colour(channels: int) -> int:
    if channels not in (1, 3):
        raise ValueError(
            "only the channels of a colour image can all hold the image. For real and imaginary parts, set takes to "
            "complex. For a map of the noise, wrap the model in a function of one channel that fills in the others"
        )
    return channels


def _fraction(value: Any) -> Any:
    if isinstance(value, str) and (parts := re.fullmatch(r"([\d.]+) */ *([1-9][\d.]*)", value)):
        return float(parts[1]) / float(parts[2])
    return value


class Wiring(Declared):
    takes: Literal["image", "complex", "measurement"] | None = None
    """[What it is given](own-models.md#models-of-the-measurement). If null, the image, unless it takes `physics`."""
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
        if self.takes in ("complex", "measurement") and (given := self.image_settings):
            raise ValueError(f"a model that takes the {self.takes} gets it as it is, so leave out {', '.join(given)}")
        if self.window and not self.range:
            raise ValueError("a window needs the range that it maps to")
        if self.range and self.noise_sd and self.noise_sd >= self.range[1] - self.range[0]:
            raise ValueError(
                f"noise_sd is in the units of its range, so {self.noise_sd:g} may be meant as {self.noise_sd:g}/255"
            )
        if self.window and self.noise_sd:
            raise ValueError("noise_sd sets the window, so give only one of the two")
        if self.tile and 2 * (self.overlap or 0) >= self.tile:
            raise ValueError("overlap must be under half of the tile")
        return self

    def describe_wiring(self) -> str:
        """What it was given, as a clause."""
        if self.takes in ("complex", "measurement"):
            return f", which was given the {'complex image' if self.takes == 'complex' else self.takes}"
        if self.scale > 1:
            return f", which was given the measured pixels and enlarged them {self.scale} times"
        return ""

    @property
    def image_settings(self) -> list[str]:
        """Those in use that apply only to a model of images."""
        plain = {"scale": 1, "channels": 1, "layout": "nchw"}
        names = *plain, "range", "window", "noise_sd", "tile", "overlap"
        return [name for name in names if getattr(self, name) != plain.get(name)]


class PythonRestorer(UserCode, Restorer, Wiring):
    weights: FilePath | None = None
    """A .safetensors file, or a state dict saved by torch.save."""
    weights_key: str | None = None
    """Which entry of that file, if it holds several sets of weights."""
    training: RestorerTraining | None = None

    def describe(self) -> str:
        text = f"{super().describe()} with the weights {self.weights}" if self.weights else super().describe()
        text += self.describe_wiring()
        return f"{text}, {self.training.describe()}" if self.training else text

    def file_hashes(self) -> list[str]:
        return content_hashes(self.weights) + super().file_hashes()

    def network(self) -> "RestorerNetwork":
        from dprime.restorers.model_files import from_python
        from dprime.restorers.reconstruction import wired

        return wired(from_python(self), self)


class ModelFile(Restorer, Wiring):
    file: FilePath
    """As written by torch.export.save, or an ONNX model with one input and one output."""

    def describe(self) -> str:
        return f"the authors' own {self.file}{self.describe_wiring()}"

    def file_hashes(self) -> list[str]:
        return content_hashes(self.file)

    def network(self) -> "RestorerNetwork":
        from dprime.restorers.model_files import from_export, from_onnx
        from dprime.restorers.reconstruction import wired

        return wired((from_onnx if self.kind == "onnx" else from_export)(str(self.file)), self)


class ExportedRestorer(ModelFile):
    kind: Literal["torch_export"] = "torch_export"
    training: RestorerTraining | None = None

    def describe(self) -> str:
        return f"{super().describe()}, {self.training.describe()}" if self.training else super().describe()


class OnnxRestorer(ModelFile):
    kind: Literal["onnx"] = "onnx"


class ExternalRestorer(Restorer, Declared):
    kind: Literal["external"] = "external"
    folder: Path
    """Where `dprime export` writes lr images, and restored ones are looked for."""
    format: Literal["npy", "mat", "tif"] = "npy"
    """Of the exported files."""
    parts: list[Part] = Field(default_factory=list)  # the files that a study needs, which its plan fills in

    def describe(self) -> str:
        return "a model that was run on exported images"

    def file_hashes(self) -> list[str]:
        return [stamp(each for part in self.parts for each in stack_files(restored_file(self.folder, part[0])))]

    def network(self) -> "RestoredElsewhere":
        from dprime.restorers.exchange import RestoredElsewhere

        return RestoredElsewhere(self)
