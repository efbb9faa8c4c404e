"""The Hotelling template w = K^-1 (mean difference): whole, truncated, or within channels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from dprime.core.arrays import Values
from dprime.core.chunks import Split
from dprime.core.modules import needs_gradient
from dprime.core.observer import Scorer
from dprime.core.streams import stream_seed
from dprime.errors import DprimeError
from dprime.observers.channels import orthonormal
from dprime.statistics.hotelling import hotelling_weights


@dataclass
class Templates:
    """What a linear observer has learned. A score is a template's product with the features, less their midpoint."""

    weights: Tensor  # one template a row
    spectrum: Values  # singular values of the covariance that it inverts, largest first
    lambdas: Sequence[float] = ()  # of each template, if it has one
    noise: float = 0.0  # the SD of the internal noise on its score
    midpoint: Tensor = field(default_factory=lambda: torch.zeros(1))  # between the means of the classes
    features: Scorer | None = None  # a user's function. Without one, the features are the pixels
    signal: Values = field(default_factory=lambda: np.zeros((0, 0)))  # the mean difference of the images
    refits: Tensor | None = None  # the same from all but each group of the training cases: (groups, *weights.shape)
    name: str = ""  # which, with the seed, picks its internal noise
    seed: int = 0

    def scorer(self, split: Split, *, refits: bool = False) -> Scorer:
        """A score from each template, and then from any `refits`. All versions get the same internal noise."""
        weights = self.weights if self.refits is None or not refits else torch.cat([self.weights, *self.refits])
        on_device = cache(lambda device: (weights.to(device), self.midpoint.to(device)))
        random = np.random.default_rng(stream_seed(self.seed, f"internal noise/{self.name}", split))

        def scores(images: Tensor) -> Tensor:
            if self.signal.size and images.shape[1:] != self.signal.shape:
                raise DprimeError(f"It was fitted to images of {self.signal.shape}, not {tuple(images.shape[1:])}.")
            templates, midpoint = on_device(images.device)
            values = self.features(images) if self.features else images.flatten(1)
            found = torch.inner(values.double() - midpoint, templates)
            if self.noise:
                found += torch.from_numpy(random.normal(0, self.noise, (len(found), 1))).to(found)
            return found

        return scores


@dataclass
class SecondOrder:
    """All that a linear observer knows of the two classes, as float64 over flattened pixels or channels."""

    covariance: Tensor  # the mean of the two classes'
    mean_difference: Tensor  # class 1 minus class 0

    @cached_property
    def eigen(self) -> tuple[Tensor, Tensor]:
        """Eigenvalues, largest first, and eigenvectors. K is symmetric, so these are its SVD, and cheaper."""
        if self.covariance.is_cuda:
            values, vectors = torch.linalg.eigh(self.covariance.detach())
        else:  # NumPy's library is nearly twice as fast as torch's on AMD's processors
            values, vectors = map(torch.from_numpy, np.linalg.eigh(self.covariance.detach().numpy()))
        return values.flip(0), vectors.flip(1)

    def truncated(self, thresholds: Sequence[float]) -> Tensor:
        values, vectors = self.eigen
        if not values[0] > 0:
            raise DprimeError("The images do not vary, so their covariance has no inverse.")
        kept = values >= values[0] * values.new_tensor(thresholds)[:, None]
        return _Truncated.apply(self.covariance, self.mean_difference, values, vectors, kept)

    def templates(self, thresholds: Sequence[float]) -> Templates:
        return Templates(self.truncated(thresholds), self.eigen[0].abs().cpu().numpy())

    def weigh_channels(self, internal_noise: float) -> Templates:
        """Hotelling weights on channels' outputs, each of which gains that share of its variance as noise."""
        added = internal_noise * self.covariance.diagonal()
        weights = hotelling_weights(self.covariance + added.diag(), self.mean_difference)
        spectrum = torch.linalg.svdvals(self.covariance).cpu().numpy()
        return Templates(weights[None], spectrum, noise=math.sqrt(weights.square() @ added))

    @property
    def rounding(self) -> float:
        """Eigenvalues under this share of the largest are rounding error."""
        return len(self.covariance) * torch.finfo(torch.float64).eps


class _Truncated(torch.autograd.Function):
    """K^-1 (mean difference) within the `kept` eigenvectors of K, a row of `kept` for each template.

    Its gradient is Daleckii and Krein's. torch's own, through the eigenvectors, is NaN where two eigenvalues are equal.
    """

    @staticmethod
    def forward(
        ctx: Any, covariance: Tensor, difference: Tensor, values: Tensor, vectors: Tensor, kept: Tensor
    ) -> Tensor:
        ctx.save_for_backward(difference, values, vectors, kept)
        return torch.where(kept, difference @ vectors / values, 0) @ vectors.T

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, of_templates: Tensor) -> tuple[Tensor | None, ...]:
        difference, values, vectors, all_kept = ctx.saved_tensors
        of_covariance, of_difference = torch.zeros_like(vectors), torch.zeros_like(difference)
        for kept, upstream in zip(all_kept, of_templates @ vectors, strict=True):
            inverses = torch.where(kept, 1 / values, 0)
            # The slope of the truncated inverse between each two eigenvalues.
            across_cut = (inverses[:, None] - inverses) / (values[:, None] - values)
            slopes = torch.where(kept[:, None] == kept, -inverses[:, None] * inverses, across_cut)
            of_covariance += slopes * torch.outer(upstream, difference @ vectors)
            of_difference += vectors @ (inverses * upstream)
        return vectors @ of_covariance @ vectors.T, of_difference, None, None, None


def hotelling_template(covariance: Tensor, mean_difference: Tensor) -> Tensor:
    """The Hotelling observer's weight for each pixel: K^-1 (mean difference). A singular K gets its pseudoinverse.

    This and the other templates have gradients in the covariance and in the mean difference.

    Args:
        covariance: K, of shape (pixels, pixels).
        mean_difference: The mean image of class 1 less that of class 0, with that many pixels.

    Returns:
        A float64 tensor of shape (pixels,).

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> dp.hotelling_template(4 * torch.eye(2), torch.tensor([2.0, 1.0]))
        tensor([0.5000, 0.2500], dtype=torch.float64)
    """
    classes = _second_order(covariance, mean_difference)
    return classes.truncated([classes.rounding])[0]


def regularised_templates(covariance: Tensor, mean_difference: Tensor, *, thresholds: Sequence[float]) -> Tensor:
    """The Hotelling observer's weights, from the larger singular values of the covariance alone.

    Args:
        covariance: Of shape (pixels, pixels).
        mean_difference: The mean image of class 1 less that of class 0, with that many pixels.
        thresholds: For each, the singular values under that share of the largest are left out.

    Returns:
        A float64 tensor of shape (thresholds, pixels).

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> covariance = torch.diag(torch.tensor([4.0, 1.0]))
        >>> dp.regularised_templates(covariance, torch.ones(2), thresholds=[0.5, 0.1]).tolist()
        [[0.25, 0.0], [0.25, 1.0]]
    """
    return _second_order(covariance, mean_difference).truncated(thresholds)


def channelised_template(covariance: Tensor, mean_difference: Tensor, *, channels: Tensor) -> Tensor:
    """A channelised Hotelling observer's weight for each pixel: T' (T K T')^-1 T (mean difference).

    Args:
        covariance: K, of shape (pixels, pixels).
        mean_difference: The mean image of class 1 less that of class 0, with that many pixels.
        channels: T, of shape (channels, pixels) or (channels, height, width). It must need no gradient.

    Returns:
        A float64 tensor of shape (pixels,).

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> template = dp.channelised_template(torch.eye(2), torch.tensor([2.0, 0.0]), channels=torch.ones(1, 2))
        >>> template.round(decimals=6).tolist()
        [1.0, 1.0]
    """
    if needs_gradient(channels):
        raise DprimeError(
            "The template has a gradient in the covariance and the mean difference, but not the channels."
        )
    basis = torch.from_numpy(orthonormal(channels.detach().flatten(1).double().cpu().numpy())).to(covariance.device)
    pixels = _second_order(covariance, mean_difference)
    return hotelling_weights(basis @ pixels.covariance @ basis.T, basis @ pixels.mean_difference) @ basis


def _second_order(covariance: Tensor, mean_difference: Tensor) -> SecondOrder:
    if covariance.shape != (mean_difference.numel(),) * 2:
        raise DprimeError(
            f"A covariance of shape {tuple(covariance.shape)} does not fit {mean_difference.numel()} pixels."
        )
    if needs_gradient(covariance):  # the eigenvalues are from one triangle, and the gradient must be of both
        covariance = (covariance + covariance.T) / 2
    return SecondOrder(covariance.double(), mean_difference.flatten().double())
