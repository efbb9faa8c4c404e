"""Networks that are trained to search, and their settings."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field

from dprime.core.image_set import ImageSet
from dprime.core.settings import Count, Images, Positive, Section, Whole
from dprime.core.user_files import stamp
from dprime.observers.networks import NetworkObserver
from dprime.observers.scanning import SearchObserver
from dprime.observers.search_set import searched
from dprime.training.settings import Filters, TrainingData, TrainingSettings

if TYPE_CHECKING:
    from dprime.observers.search_network import SearchNetwork


class SearchData(TrainingData):
    batch: Whole = Field(default=12, ge=1, le=250)
    validate_every: Count = 100
    patch: Annotated[Whole, Field(ge=32, le=4096)] | None = 96
    """Train on patches of this many pixels a side, new in each epoch, or on whole images if null."""
    gains: tuple[Positive, Positive] = (1, 1.5)
    """Training lesions are uniform over this range, in multiples of the reference amplitude."""


class SearchTraining(SearchData, TrainingSettings):
    steps: Count = 400
    learning_rate: Positive = 0.01


class Stage(Section):
    layers: Literal["heads", "all"]
    steps: Count
    learning_rate: Positive


class StagedTraining(SearchData):
    stages: list[Stage] = Field(min_length=1)
    """In turn: which `layers` learn (`heads` or `all`), for how many `steps`, at what `learning_rate`."""
    optimiser: Literal["adam", "sgd"] = "adam"
    """`sgd` has momentum 0.9, and gradients cut to norm 5."""


class TrainedToSearch(SearchObserver, NetworkObserver):
    most_images: Images | None = None
    """It reads only the first so many validation and test cases, being slow. If null, it reads them all."""
    training: SearchData

    def phases(self, network: Any) -> Iterator[tuple[str, Section]]:
        """Each phase's name and schedule. Before each, it sets the network up for that phase."""
        yield "all layers", self.training

    def fit(self, images: ImageSet) -> Self:
        from dprime.observers.search_training import train_to_search

        return self.fitted(*train_to_search(self, searched(images)))


class ConvNet(TrainedToSearch):
    """`convnet`: a small convolutional network that learns to search. It is told neither the spectrum nor the signal.

    Examples:
        >>> import dprime as dp
        >>> task = dp.Task(dp.PowerLaw(size=48), dp.Disc(diameter=5, contrast=20), anywhere=True)
        >>> system = dp.ImagingSystem(blur_sd=0, sigma_p=0, sigma_g=1)
        >>> images = dp.simulate(task, system, resolution="hr", test_images=20)
        >>> training = {"images": 48, "validation_images": 24, "patch": None, "steps": 4}
        >>> observer = dp.ConvNet(filters=4, training=training)
        >>> observer.fit(images).score(images).located.shape
        (20,)
    """

    kind: Literal["convnet"] = "convnet"
    filters: Filters = 16
    """Filters in each convolution."""
    training: SearchTraining = SearchTraining()

    def describe(self) -> str:
        return f"a convolutional network with {self.filters} filters, {self.training.describe()}"

    def network(self, **chosen: Any) -> SearchNetwork:
        from dprime.observers.convnet import ConvNetObserver

        return ConvNetObserver(filters=self.filters, mixed_precision=bool(self.mixed_precision))


class MaskRCNN(TrainedToSearch):
    kind: Literal["mask_rcnn"] = "mask_rcnn"
    backbone: str = Field(min_length=1)
    """A ResNet-50: its name on Hugging Face, a local .safetensors file, or `random`."""
    regions: Whole = Field(ge=4, le=2000)
    """Proposed regions that the second stage weighs in each image."""
    most_images: Images | None = 10_000
    training: StagedTraining

    def describe(self) -> str:
        return f"Mask R-CNN with a ResNet-50 backbone (weights: {self.backbone}), {self.training.describe()}"

    def caveats(self) -> list[str]:
        caveat = "Mask R-CNN was trained from random weights, not from ImageNet's as in the paper."
        return [caveat] if self.backbone == "random" else []

    def file_hashes(self) -> list[str]:
        return [stamp([Path(self.backbone)])] if self.backbone.endswith(".safetensors") else []

    def network(self, **chosen: Any) -> SearchNetwork:
        from dprime.observers.mask_rcnn import MaskRCNNObserver

        return MaskRCNNObserver(
            backbone=self.backbone, regions=self.regions, mixed_precision=bool(self.mixed_precision)
        )

    def phases(self, network: Any) -> Iterator[tuple[str, Section]]:
        for number, stage in enumerate(self.training.stages, 1):
            network.detector.backbone.body.requires_grad_(stage.layers == "all")
            yield f"stage {number}, {stage.layers}", stage
