"""Observers that reduce an image to the outputs of a few channels, in NumPy, and weigh those."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from dprime.core.arrays import Values
from dprime.core.observer import Scorer
from dprime.core.settings import NonNegative, Positive, Whole
from dprime.core.words import in_figures
from dprime.errors import DprimeError
from dprime.observers.channels import View, difference_of_gaussians, gabor, gaussian_width, laguerre_gauss, orthonormal
from dprime.observers.linear import LinearObserver

if TYPE_CHECKING:
    from torch import Tensor

    from dprime.observers.hotelling import SecondOrder, Templates

GABOR_FREQUENCIES = (3 / 256, 3 / 128, 3 / 64, 3 / 32, 3 / 16, 3 / 8)
Respond = Callable[[NDArray[Any]], Values]  # from (images, rows, columns) to (images, outputs)


class FewOutputs(LinearObserver):
    """An observer with so few weights to learn that it can be cross-validated in one pass over a small set."""

    internal_noise: NonNegative = 0
    """Noise added to each channel's output, as a share of that output's variance."""

    def describe(self) -> str:
        if not self.internal_noise:
            return self.describe_channels()
        return (
            f"{self.describe_channels()}, with internal noise of {self.internal_noise:g} times each channel's variance"
        )

    @abstractmethod
    def describe_channels(self) -> str:
        """What it is, apart from its internal noise."""

    @abstractmethod
    def respond(self, view: View) -> Respond:
        """The function that gives its outputs."""

    def for_view(self, view: View) -> Self:
        """With any settings filled in that it takes from the region or the signal."""
        return self


class Channelised(FewOutputs):
    """A Hotelling observer within linear channels. A new kind needs only `filters` and `describe_channels`."""

    @abstractmethod
    def filters(self, view: View) -> Values:
        """Its channels, as (channels, rows, columns)."""

    def basis(self, view: View) -> Values:
        """What images are projected on, a row for each output. Internal noise depends on the channels themselves."""
        channels = self.filters(view).reshape(-1, view.shape[0] * view.shape[1])
        if not channels.any():
            raise DprimeError(f"The observer {self.kind} has no channel that a region of {view.shape} can show.")
        return channels if self.internal_noise else orthonormal(channels)

    def respond(self, view: View) -> Respond:
        return projection(self.basis(view))

    def features(self, view: View) -> Scorer:
        import torch

        from dprime.core.devices import in_batches

        basis = torch.from_numpy(self.basis(view))

        def outputs(images: Tensor) -> Tensor:
            weights = basis.to(images.device).T
            return in_batches(lambda part: part.double() @ weights, images.flatten(1), light=True)

        return outputs

    def templates(self, classes: SecondOrder, view: View) -> Templates:
        import torch

        found, basis = classes.weigh_channels(self.internal_noise), self.basis(view)
        found.weights = found.weights.cpu() @ torch.from_numpy(basis)
        mixing = np.linalg.lstsq(basis.T, self.filters(view).reshape(-1, basis.shape[1]).T)[0]
        found.spectrum = np.linalg.svdvals(mixing.T @ classes.covariance.cpu().numpy() @ mixing)  # of the channels
        return found


def projection(basis: Values) -> Respond:
    return lambda images: images.reshape(len(images), -1) @ basis.T


class GaborCHO(Channelised):
    """`cho`: a channelised Hotelling observer with one-octave Gabor channels, for a signal that is not round.

    Examples:
        >>> import dprime as dp
        >>> task = dp.Task(dp.PowerLaw(size=16), dp.Disc(diameter=5, contrast=20))
        >>> images = dp.simulate(task, dp.ImagingSystem(blur_sd=0, sigma_p=0, sigma_g=20), test_images=1000)
        >>> dp.evaluate({"images": images}, observers=[dp.GaborCHO(frequencies=[0.1, 0.2])]).detection[0]["auc"] > 0.7
        True
    """

    kind: Literal["gabor_cho"] = "gabor_cho"
    frequencies: list[Annotated[Positive, Field(le=0.5)]] = Field(
        default=list(GABOR_FREQUENCIES), min_length=1, max_length=32
    )
    """Centres of the one-octave bands, in cycles a pixel."""
    orientations: Whole = Field(default=5, ge=1, le=32)
    """Evenly spaced orientations, each with two phases."""

    def describe_channels(self) -> str:
        return (
            f"a channelised Hotelling observer with one-octave Gabor channels at {in_figures(self.frequencies)} "
            f"cycles a pixel, in {self.orientations} orientations and two phases"
        )

    def filters(self, view: View) -> Values:
        shown = [each for each in self.frequencies if each <= view.zoom / 2]  # larger pixels alias the rest
        return gabor(view, shown, self.orientations)


class LaguerreGaussCHO(Channelised):
    """`lg_cho`: a channelised Hotelling observer with round channels. It is the one to use for a round signal.

    Examples:
        >>> import dprime as dp
        >>> task = dp.Task(dp.PowerLaw(size=16), dp.Disc(diameter=5, contrast=20))
        >>> images = dp.simulate(task, dp.ImagingSystem(blur_sd=0, sigma_p=0, sigma_g=20), test_images=1000)
        >>> dp.evaluate({"images": images}, observers=[dp.LaguerreGaussCHO(channels=3)]).detection[0]["auc"] > 0.7
        True
    """

    kind: Literal["laguerre_gauss_cho"] = "laguerre_gauss_cho"
    needs_signal: ClassVar[bool] = True
    channels: Whole = Field(default=5, ge=1, le=50)
    """Orders of the Laguerre polynomial, from 0."""
    width: Annotated[Positive, Field(ge=0.5)] | None = None
    """a in exp(-pi r^2 / a^2), in pixels. If null, fitted to the signal, or a quarter of the region without one."""

    def describe_channels(self) -> str:
        width = f"width {self.width:.3g} pixels" if self.width else "a width fitted to the signal"
        return f"a channelised Hotelling observer with {self.channels} Laguerre-Gauss channels of {width}"

    def for_view(self, view: View) -> Self:
        return self.model_copy(update={"width": self._width(view)})

    def filters(self, view: View) -> Values:
        return laguerre_gauss(view, self.channels, self._width(view))

    def _width(self, view: View) -> float:
        if self.width or view.signal is None:
            return self.width or min(view.shape) / view.zoom / 4
        return gaussian_width(view, view.signal)


class DifferenceOfGaussiansCHO(Channelised):
    """`dog_cho`: a channelised Hotelling observer with round bands of frequency, which need no known signal.

    Examples:
        >>> import dprime as dp
        >>> task = dp.Task(dp.PowerLaw(size=16), dp.Disc(diameter=5, contrast=20))
        >>> images = dp.simulate(task, dp.ImagingSystem(blur_sd=0, sigma_p=0, sigma_g=20), test_images=1000)
        >>> observer = dp.DifferenceOfGaussiansCHO(channels=5, sigma=0.03)
        >>> dp.evaluate({"images": images}, observers=[observer]).detection[0]["auc"] > 0.7
        True
    """

    kind: Literal["dog_cho"] = "dog_cho"
    channels: Whole = Field(default=10, ge=1, le=50)
    """The defaults are Abbey and Barrett's dense channels."""
    sigma: Positive = Field(default=0.005, le=0.5)
    """Channel j has the SD sigma ratio^j, in cycles a pixel."""
    ratio: Positive = Field(default=1.4, gt=1, le=10)
    """See `sigma`."""
    bandwidth: Positive = Field(default=1.67, gt=1)
    """Q: the wider Gaussian's SD over the narrower's."""

    def describe_channels(self) -> str:
        return (
            f"a channelised Hotelling observer with {self.channels} difference-of-Gaussians channels "
            f"(σ0 {self.sigma:g} cycles a pixel, ratio {self.ratio:g}, Q {self.bandwidth:g})"
        )

    def filters(self, view: View) -> Values:
        return difference_of_gaussians(view, self.channels, self.sigma, self.ratio, self.bandwidth)
