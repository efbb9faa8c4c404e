"""Observers that are trained networks: what they share, and the ResNet for a signal in a known place."""

from __future__ import annotations

from abc import abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, InstanceOf

from dprime.core.chunks import Split
from dprime.core.image_set import ImageSet
from dprime.core.observer import Observer, Scorer
from dprime.core.settings import Count, Images, Name, Positive, Whole, listed
from dprime.core.words import in_figures
from dprime.io.records import read_record
from dprime.observers.linear import LinearObserver
from dprime.training.settings import Blocks, Filters, Network, TrainingSettings

if TYPE_CHECKING:
    from torch import nn


class NetworkObserver(Observer, Network):
    @abstractmethod
    def network(self, **chosen: Any) -> nn.Module:
        """Before any training. `chosen` has what only the images or the validation cases can settle."""

    def save(self, folder: Path | str) -> None:
        from dprime.training.weights import save_weights

        settings = self.model_dump(exclude={"start"}) | self.record["network"]
        save_weights(Path(folder), self.model.state_dict(), self.record | {"network": settings})

    def load(self, folder: Path, name: str) -> Self:
        from dprime.training.weights import read_weights

        record = read_record(folder)
        network = self.network(**record["network"])
        network.load_state_dict(read_weights(folder))
        return self.fitted(network.eval(), record)


class ResNetTraining(TrainingSettings):
    validation_images: Images = 1000
    batch: Whole = Field(default=50, ge=2, le=250)
    steps: Count = 400
    learning_rate: Positive = 0.003
    validate_every: Count = 50
    redraw_noise: bool = True
    """Draw new noise in each epoch, before any restorer."""
    flips: bool = False
    """Show each image in its four flips."""

    def describe(self) -> str:
        extras = {"new noise in each epoch": self.redraw_noise, "each image in its four flips": self.flips}
        used = " and ".join(words for words, is_used in extras.items() if is_used)
        return f"{super().describe()}, with {used}" if used else super().describe()


class ResNet(NetworkObserver):
    """`resnet`: a residual network that is trained to tell the classes apart. It suits a signal whose shape varies.

    Examples:
        >>> import dprime as dp
        >>> task = dp.Task(dp.PowerLaw(size=16), dp.Disc(diameter=5, contrast=20))
        >>> images = dp.simulate(task, dp.ImagingSystem(blur_sd=0, sigma_p=0, sigma_g=5), test_images=100)
        >>> observer = dp.ResNet(blocks=1, filters=4, training={"images": 250, "validation_images": 100, "steps": 20})
        >>> observer.fit(images).score(images).score.shape
        (100,)
    """

    kind: Literal["resnet"] = "resnet"
    blocks: Annotated[list[Blocks], BeforeValidator(listed)] = Field(default=[2], min_length=1)
    """Residual blocks. Of several depths, the best on validation data is kept."""
    filters: Filters = 16
    """Filters in each convolution."""
    stride: Whole = Field(default=2, ge=1, le=4)
    """Stride of the first convolution."""
    head: Literal["dense", "pooled"] = "dense"
    """`dense` for a signal in a known place, `pooled` for one anywhere."""
    start: Name | InstanceOf[LinearObserver] | None = None
    """The linear observer whose statistic the network adds to, or null. In settings, it is given by name."""
    training: ResNetTraining = ResNetTraining()

    def describe(self) -> str:
        depths = " or ".join(map(in_figures, self.blocks)) if isinstance(self.blocks, list) else in_figures(self.blocks)
        start = ", whose output was added to a linear observer's" if self.start else ""
        return (
            f"a ResNet of {depths} residual blocks with {self.filters} filters, a first stride of {self.stride} and a "
            f"{self.head} head{start}, {self.training.describe()}"
        )

    def network(self, **chosen: Any) -> nn.Module:
        from dprime.observers.resnet import ResNetObserver

        layers = self.model_dump(include={"filters", "stride", "head"})
        precision = bool(self.mixed_precision)
        return ResNetObserver(size=chosen["size"], blocks=chosen["blocks"], mixed_precision=precision, **layers)

    def fit(self, images: ImageSet) -> Self:
        from dprime.observers.resnet_training import train_resnet

        return self.fitted(*train_resnet(self, images))

    def scorer(self, split: Split) -> Scorer:
        from dprime.training.weights import on_device

        return lambda images: on_device(self.model, images.device)(images)
