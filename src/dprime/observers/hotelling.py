"""The Hotelling template w = K^-1 (mean difference): whole, truncated, or within channels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from dprime.core.modules import needs_gradient
from dprime.errors import DprimeError
from dprime.observers.channels import orthonormal


class Candidates(NamedTuple):
    """What a linear observer offers. Validation data choose among the templates."""

    templates: Tensor  # one a row
    spectrum: Tensor  # singular values of the covariance that it inverts, largest first
    thresholds: Sequence[float] = ()  # lambda of each template, if it has one
    noise: float = 0.0  # the SD of the internal noise on its score


@dataclass
class SecondOrder:
    """All that a linear observer knows of the two classes, as float64 over flattened pixels."""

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
    """K^-1 (mean difference), over flattened pixels. Where K is singular, its pseudoinverse.

    This and the other templates have gradients in K and in the mean difference.

    >>> hotelling_template(4 * torch.eye(2), torch.tensor([2.0, 1.0]))
    tensor([0.5000, 0.2500], dtype=torch.float64)
    """
    return Hotelling().candidates(_second_order(covariance, mean_difference)).templates[0]


def regularised_templates(covariance: Tensor, mean_difference: Tensor, *, thresholds: Sequence[float]) -> Tensor:
    """A template for each threshold lambda, from the singular values of at least lambda times the largest."""
    return _second_order(covariance, mean_difference).truncated(thresholds)


def channelised_template(covariance: Tensor, mean_difference: Tensor, *, channels: Tensor) -> Tensor:
    """T' (T K T')^-1 T (mean difference), over flattened pixels. `channels` has one channel a row."""
    if needs_gradient(channels):
        raise DprimeError(
            "The template has a gradient in the covariance and the mean difference, but not the channels."
        )
    basis = torch.from_numpy(orthonormal(channels.detach().flatten(1).double().cpu().numpy())).to(covariance.device)
    pixels = _second_order(covariance, mean_difference)
    return hotelling_template(basis @ pixels.covariance @ basis.T, basis @ pixels.mean_difference) @ basis


def _second_order(covariance: Tensor, mean_difference: Tensor) -> SecondOrder:
    if covariance.shape != (mean_difference.numel(),) * 2:
        raise DprimeError(
            f"A covariance of shape {tuple(covariance.shape)} does not fit {mean_difference.numel()} pixels."
        )
    if needs_gradient(covariance):  # the eigenvalues are from one triangle, and the gradient must be of both
        covariance = (covariance + covariance.T) / 2
    return SecondOrder(covariance.double(), mean_difference.flatten().double())


def weigh_channels(outputs: SecondOrder, internal_noise: float) -> Candidates:
    """Hotelling weights on channels' outputs, each of which gains that share of its own variance as noise."""
    variances = outputs.covariance.diagonal()
    scale = torch.where(variances > 0, variances.rsqrt(), 0)  # channels' variances span many decades
    noisy = outputs.covariance + torch.diag(internal_noise * variances)
    weights = scale * hotelling_template(noisy * scale * scale[:, None], scale * outputs.mean_difference)
    noise = math.sqrt(internal_noise * weights.square() @ variances)
    return Candidates(weights[None], torch.linalg.svdvals(outputs.covariance), noise=noise)


def channelised(classes: SecondOrder, channels: Tensor, internal_noise: float) -> Candidates:
    found = weigh_channels(
        SecondOrder(channels @ classes.covariance @ channels.T, channels @ classes.mean_difference), internal_noise
    )
    if internal_noise:  # which depends on the channels themselves, not only on what they span
        return found._replace(templates=found.templates @ channels)
    template = channelised_template(classes.covariance, classes.mean_difference, channels=channels)
    return found._replace(templates=template[None])


class Hotelling:
    def candidates(self, classes: SecondOrder) -> Candidates:
        return Candidates(classes.truncated([classes.rounding]), classes.eigen[0].abs())


@dataclass(frozen=True, kw_only=True)
class RegularisedHotelling:
    smallest_lambda: float
    largest_lambda: float
    lambdas_per_decade: int

    def candidates(self, classes: SecondOrder) -> Candidates:
        low, high = math.log10(self.smallest_lambda), math.log10(self.largest_lambda)
        steps = 1 + math.ceil(round((high - low) * self.lambdas_per_decade, 6))
        # Strongest first, so that a tie on validation data goes to the smoother template.
        thresholds = [float(f"{value:.3g}") for value in torch.logspace(high, low, steps).tolist()]
        return Candidates(classes.truncated(thresholds), classes.eigen[0].abs(), thresholds)
