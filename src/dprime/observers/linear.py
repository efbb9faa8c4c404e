"""Linear observers: a template is laid on the image, or on the outputs of some channels."""

from __future__ import annotations

import math
from abc import abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal, Self

from pydantic import Field, model_validator

from dprime.core.chunks import Split
from dprime.core.image_set import ImageSet
from dprime.core.observer import Observer, Scorer
from dprime.core.settings import Count, Images, Positive, Section, Whole
from dprime.observers.channels import View

if TYPE_CHECKING:
    from dprime.observers.hotelling import SecondOrder, Templates

LARGEST_AREA = 128**2  # in pixels, for an observer that inverts their covariance: that takes 2 GB in float64


class LinearTraining(Section):
    images: Images
    """Images for the covariance, both classes together. The linear observers share them."""
    mean_difference: Literal["twins", "independent"]
    """From twins, which share their background and noise, or from the two classes' means over `images`."""
    twins: Count
    """Pairs of twins."""
    validation_images: Images
    """The first so many validation cases choose lambda."""

    @property
    def twin_count(self) -> int:
        return self.twins if self.mean_difference == "twins" else 0


class LinearObserver(Observer):
    needs_signal: ClassVar[bool] = False  # what it weighs depends on the signal
    weighs_pixels: ClassVar[bool] = True  # its templates lie on the pixels, as they cannot for a user's function
    is_matched: ClassVar[bool] = False  # its template is the signal itself

    def features(self, view: View) -> Scorer | None:
        """What turns images into the values whose covariance it needs. None for the pixels themselves."""
        return None

    @abstractmethod
    def templates(self, classes: SecondOrder, view: View) -> Templates:
        """From the covariance and the mean difference of its features. Validation cases choose among several."""

    def fit(self, images: ImageSet) -> Self:
        from dprime.observers.templates import fit_together

        fit_together({self.kind: self}, images)
        return self

    def scorer(self, split: Split) -> Scorer:
        each_template = self.model.scorer(split)
        return lambda images: each_template(images)[:, self.record["chosen"]]

    def save(self, folder: Path | str) -> None:
        from dprime.observers.templates import save_together

        save_together({self.model.name: self}, Path(folder))

    def load(self, folder: Path, name: str) -> Self:
        from dprime.observers.templates import load_templates

        return self.fitted(*load_templates(self, folder, name))


class Hotelling(LinearObserver):
    """`hotelling`: the best weighted sum of all the pixels. It needs many more training images than it has pixels.

    Its weights are K^-1 (mean difference), where K is the covariance of the pixels.

    Examples:
        >>> import dprime as dp
        >>> task = dp.Task(dp.PowerLaw(size=16), dp.Disc(diameter=5, contrast=20))
        >>> images = dp.simulate(task, dp.ImagingSystem(blur_sd=0, sigma_p=0, sigma_g=20), test_images=1000)
        >>> dp.evaluate({"images": images}, observers=[dp.Hotelling()]).detection[0]["auc"] > 0.7
        True
    """

    kind: Literal["hotelling"] = "hotelling"

    def describe(self) -> str:
        return "the Hotelling observer"

    def templates(self, classes: SecondOrder, view: View) -> Templates:
        return classes.templates([classes.rounding])


class RegularisedHotelling(LinearObserver):
    """`rho`: the Hotelling observer, without the smallest singular values of the covariance.

    How many it leaves out is chosen on validation images.

    Examples:
        >>> import dprime as dp
        >>> task = dp.Task(dp.PowerLaw(size=16), dp.Disc(diameter=5, contrast=20))
        >>> images = dp.simulate(task, dp.ImagingSystem(blur_sd=0, sigma_p=0, sigma_g=20), test_images=1000)
        >>> dp.evaluate({"images": images}, observers=[dp.RegularisedHotelling()]).detection[0]["auc"] > 0.7
        True
    """

    kind: Literal["regularised_hotelling"] = "regularised_hotelling"
    smallest_lambda: Positive = Field(default=1e-9, ge=1e-15, le=1)
    """Singular values under lambda times the largest are dropped. The sweep starts here."""
    largest_lambda: Positive = Field(default=1e-2, le=1)
    """Where it ends."""
    lambdas_per_decade: Whole = Field(default=2, ge=1, le=20)
    """How fine it is."""

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.smallest_lambda > self.largest_lambda:
            raise ValueError(f"smallest_lambda must be at most largest_lambda, {self.largest_lambda:g}")
        return self

    def describe(self) -> str:
        return (
            "a Hotelling observer regularised by truncating the covariance's singular values, with the threshold "
            "chosen on validation images"
        )

    def templates(self, classes: SecondOrder, view: View) -> Templates:
        import torch

        low, high = math.log10(self.smallest_lambda), math.log10(self.largest_lambda)
        steps = 1 + math.ceil(round((high - low) * self.lambdas_per_decade, 6))
        # Strongest first, so that a tie on validation data goes to the smoother template.
        lambdas = [float(f"{value:.3g}") for value in torch.logspace(high, low, steps).tolist()]
        return replace(classes.templates(lambdas), lambdas=lambdas)
