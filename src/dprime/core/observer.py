"""What turns an image into a score, which is higher where the signal is more likely to be there."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import PrivateAttr

from dprime.core.chunks import Split
from dprime.core.component import Component
from dprime.core.image_set import ImageBatch, ImageSet
from dprime.core.scores import Scores
from dprime.errors import DprimeError

if TYPE_CHECKING:
    from torch import Tensor

Scorer = Callable[["Tensor"], "Tensor"]  # from images, (n, height, width), to a score or a row of scores for each


class Observer(Component):
    """The base class of all observers. An observer gives each image a score, which is higher for class 1.

    It is first fitted to training images, and then scores other images. `evaluate` does both for you.

    Examples:
        >>> import dprime as dp
        >>> task = dp.Task(dp.PowerLaw(size=32), dp.Disc(diameter=5, contrast=5))
        >>> images = dp.simulate(task, dp.ImagingSystem(blur_sd=1, sigma_p=0, sigma_g=2), training_images=500)
        >>> scores = dp.LaguerreGaussCHO().fit(images).score(images)
        >>> dp.roc(scores.label, scores.score, clusters=scores.case).auc > 0.6
        True
    """

    _model: Any = PrivateAttr(None)
    _record: dict[str, Any] = PrivateAttr(default_factory=dict)

    @abstractmethod
    def fit(self, images: ImageSet) -> Self:
        """Learn from the training split of `images`, and make any choices on the validation split.

        It returns the observer itself.
        """

    @abstractmethod
    def save(self, folder: Path | str) -> None:
        """Write its settings and what it has learned into a folder, for `load_observer`."""

    @abstractmethod
    def load(self, folder: Path, name: str) -> Self:
        """Take on what was saved there. `name` picks one of several observers that were saved together."""

    def on_pixels(self, pixel: float | None) -> Self:
        """As it reads images whose pixels are of this size in mm, if that is known."""
        return self

    def score(self, images: ImageSet, split: Split = "test") -> Scores:
        """Score each image of a `split`: `train`, `validation` or `test`.

        The `images` need not be those that the observer was fitted to.
        """
        return score_together({"": self}, images, split)[""]

    def scorer(self, split: Split) -> Scorer:
        """The function that scores a split's images, in their order."""
        raise DprimeError(f"The observer {self.kind} searches, and these images have the signal in a known place.")

    @property
    def model(self) -> Any:
        """What it has learned: templates, or a network."""
        if self._model is None:
            raise DprimeError(f"The observer {self.kind} has not been fitted. Call its fit(images) first.")
        return self._model

    @property
    def record(self) -> dict[str, Any]:
        """How its fitting went, such as its `validation_auc`, and whether it has `learned` anything."""
        return self._record

    def fitted(self, model: Any, record: Mapping[str, Any]) -> Self:
        self._model, self._record = model, dict(record)
        return self


def score_together(observers: Mapping[str, Observer], images: ImageSet, split: Split = "test") -> dict[str, Scores]:
    """In one pass, since images may be dear to make."""
    found = score_batches([each.scorer(split) for each in observers.values()], images.batches(split))
    return dict(zip(observers, found, strict=True))


def score_batches(scorers: Sequence[Scorer], batches: Iterable[ImageBatch]) -> list[Scores]:
    import torch

    from dprime.core.devices import in_batches

    labels, case_ids, parts, is_twin = [], [], [], []
    for batch in batches:
        labels.append(batch.labels)
        case_ids += [] if batch.case_ids is None else [batch.case_ids]
        is_twin.append(batch.twins & (2 * np.arange(len(batch.labels)) >= len(batch.labels)))
        with torch.no_grad():
            parts.append([in_batches(scorer, batch.images, light=True).double().cpu().numpy() for scorer in scorers])
    order = np.argsort(np.concatenate(is_twin), kind="stable")  # twins last, so that a case's row is its number
    label, case = np.concatenate(labels)[order], np.concatenate(case_ids)[order] if case_ids else None
    return [Scores(label, np.concatenate(each)[order], case, twins=batch.twins) for each in zip(*parts, strict=True)]
