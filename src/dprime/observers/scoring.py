"""Score the cases of a split."""

import csv
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from dprime.core.devices import in_batches
from dprime.errors import DprimeError
from dprime.statistics.roc import Roc, roc

Observer = Callable[[Tensor], Tensor]
PIXELS: Observer = torch.nn.Flatten()


@dataclass
class LinearObserver:
    templates: Tensor  # one, or one a row
    midpoint: Tensor
    outputs: Observer = PIXELS  # what the templates weigh: the pixels, or a user's channels
    noise: float = 0.0  # the SD of its internal noise
    random: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    def __call__(self, images: Tensor) -> Tensor:
        scores = torch.inner(self.outputs(images).double() - self.midpoint, self.templates)
        if self.noise:
            scores += torch.from_numpy(self.random.normal(0, self.noise, scores.shape)).to(scores)
        return scores


@torch.no_grad()
def score_cases(observers: Sequence[Observer], cases: Iterable[Tensor]) -> list[NDArray[np.float64]]:
    """Each observer's scores, from one pass over chunks of images."""
    parts = [[in_batches(observer, images).double().cpu() for observer in observers] for images in cases]
    scores = [torch.cat(part).numpy() for part in zip(*parts, strict=True)]
    if not all(np.isfinite(values).all() for values in scores):
        raise DprimeError("An observer's scores are NaN or infinite: its images hold such values, or it diverged.")
    return scores


def alternating_roc(scores: NDArray[np.float64], level: float = 0.95) -> Roc:
    """Of cases whose classes alternate."""
    return roc(np.arange(len(scores)) % 2, scores, level=level)


def validation_summary(scores: NDArray[np.float64], labels: NDArray[np.int64] | None = None) -> dict[str, float | bool]:
    """An observer has learned if its validation AUC is clearly above chance.

    It was chosen as the best of several on these same cases, so the bar is a 99% interval.
    """
    result = alternating_roc(scores, level=0.99) if labels is None else roc(labels, scores, level=0.99)
    return {"validation_auc": result.auc, "learned": result.auc_low > 0.5}


def write_scores(path: Path, columns: dict[str, Any]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(zip(*(values.tolist() for values in columns.values()), strict=True))
