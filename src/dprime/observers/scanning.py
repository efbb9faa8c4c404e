"""Observers that search by laying a template on every location."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field

from dprime.core.chunks import Split
from dprime.core.image_set import ImageSet
from dprime.core.observer import Observer
from dprime.core.scores import Scores
from dprime.core.settings import NonNegative, Positive, Whole
from dprime.core.words import in_figures
from dprime.io.records import read_record, write_record
from dprime.observers.matched import EyeFilter
from dprime.observers.search_set import searched
from dprime.statistics.frequencies import radial_frequency

if TYPE_CHECKING:
    from torch import Tensor

    from dprime.observers.spectra import Spectra


class SearchObserver(Observer):
    def score(self, images: ImageSet, split: Split = "test") -> Scores:
        from dprime.observers.trials import run_trials

        return run_trials(self.model, searched(images), split, None, [1.0]).at(0)


class ScanningObserver(SearchObserver):
    """A new kind needs only `filters` and `describe`. As it stands, it holds templates of a kind that was not saved."""

    kind: str = "scanning"

    def filters(self, spectra: Spectra, pixels_per_degree: float) -> Tensor:
        """The Fourier transform of its template for each lesion."""
        raise NotImplementedError

    def fit(self, images: ImageSet) -> Self:
        return self.fit_spectra(searched(images).spectra(), searched(images).pixels_per_degree)

    def fit_spectra(self, spectra: Spectra, pixels_per_degree: float) -> Self:
        from dprime.observers.scanner import Scanner

        scanner = Scanner.of(self.filters(spectra, pixels_per_degree), spectra, getattr(self, "pooling", "max"))
        # Its template is in closed form: if it is at chance, that is its result.
        return self.fitted(scanner, {"known_location_dprimes": scanner.dprimes.tolist(), "learned": True})

    def save(self, folder: Path | str) -> None:
        save_scanners({self.kind: self}, Path(folder))

    def load(self, folder: Path, name: str) -> Self:
        from dprime.observers.scanner import Scanner

        return self.fitted(Scanner.load(folder, name), read_record(folder)["scanners"][name])


def save_scanners(observers: dict[str, ScanningObserver], folder: Path) -> None:
    write_record(folder, {"scanners": {name: each.record | {"settings": each} for name, each in observers.items()}})
    for name, observer in observers.items():
        observer.model.save(folder, name)


class Prewhitening(ScanningObserver):
    """`ideal` in a search: it undoes the noise's correlations, and matches the signal at every location.

    Its template is the signal's spectrum over the noise power spectrum. In Gaussian noise, the `mean` of its likelihood
    ratio over the locations is the ideal observer.

    Examples:
        >>> import dprime as dp
        >>> task = dp.Task(dp.PowerLaw(size=48), dp.Disc(diameter=5, contrast=20), anywhere=True)
        >>> system = dp.ImagingSystem(blur_sd=0, sigma_p=0, sigma_g=1)
        >>> images = dp.simulate(task, system, resolution="hr", test_images=20)
        >>> observer = dp.Prewhitening()
        >>> observer.fit(images).score(images).located.shape
        (20,)
    """

    kind: Literal["prewhitening"] = "prewhitening"
    pooling: Literal["mean", "max"] = "mean"
    """Of the likelihood ratio over locations."""

    def describe(self) -> str:
        return f"a scanning prewhitening filter that takes the {self.pooling} likelihood ratio over locations"

    def filters(self, spectra: Spectra, pixels_per_degree: float) -> Tensor:
        return spectra.transforms / spectra.noise


class ScanningNPWE(ScanningObserver, EyeFilter):
    """`npwe` in a search: NPWE's template at every location. By default it has the search paper's eye filter.

    Examples:
        >>> import dprime as dp
        >>> task = dp.Task(dp.PowerLaw(size=48), dp.Disc(diameter=5, contrast=20), anywhere=True)
        >>> system = dp.ImagingSystem(blur_sd=0, sigma_p=0, sigma_g=1)
        >>> images = dp.simulate(task, system, resolution="hr", test_images=20)
        >>> observer = dp.ScanningNPWE()
        >>> observer.fit(images).score(images).located.shape
        (20,)
    """

    kind: Literal["npwe"] = "npwe"
    alpha: NonNegative = 1.4
    """The eye filter is rho^alpha exp(-beta rho^gamma), rho in cycles a degree."""
    beta: NonNegative = 0.013
    """See `alpha`."""
    gamma: Positive = 2.6
    """See `alpha`."""

    def describe(self) -> str:
        return f"a scanning {self.describe_eye()}"

    def filters(self, spectra: Spectra, pixels_per_degree: float) -> Tensor:
        import torch

        from dprime.observers.spectra import transformed

        rho = radial_frequency(spectra.noise.shape) * pixels_per_degree
        return transformed(torch.from_numpy(self.npwe_templates(spectra.signals.numpy(), rho)))


class ScanningCHO(ScanningObserver):
    """`cho` in a search: a Hotelling observer within even Gabor channels, which is tried at every location.

    Examples:
        >>> import dprime as dp
        >>> task = dp.Task(dp.PowerLaw(size=48), dp.Disc(diameter=5, contrast=20), anywhere=True)
        >>> system = dp.ImagingSystem(blur_sd=0, sigma_p=0, sigma_g=1)
        >>> images = dp.simulate(task, system, resolution="hr", test_images=20)
        >>> observer = dp.ScanningCHO()
        >>> observer.fit(images).score(images).located.shape
        (20,)
    """

    kind: Literal["scanning_cho"] = "scanning_cho"
    frequencies: list[Positive] = Field(default=[0.5, 1, 2, 4, 8, 16], min_length=1, max_length=16)
    """Centres of the one-octave bands, in cycles a degree."""
    orientations: Whole = Field(default=8, ge=1, le=16)
    """Evenly spaced orientations."""

    def describe(self) -> str:
        frequencies = in_figures(self.frequencies)
        return f"a scanning channelised Hotelling observer with Gabor channels at {frequencies} cycles a degree"

    def filters(self, spectra: Spectra, pixels_per_degree: float) -> Tensor:
        import torch

        from dprime.observers.gabor import gabor_channels
        from dprime.observers.hotelling import hotelling_template
        from dprime.observers.spectra import transformed

        height, width = spectra.noise.shape
        bands = (
            gabor_channels(
                (height, width), frequencies=[each / pixels_per_degree], orientations=self.orientations, phases=[0]
            )
            for each in self.frequencies
        )
        channels = torch.cat([transformed(band).real.flatten(1) for band in bands])
        channels /= (channels.square() @ spectra.noise.flatten()).sqrt()[:, None]  # variances span many decades
        covariance = channels * spectra.noise.flatten() @ channels.T
        # On a small patch the lowest bands repeat each other, so this takes the pseudoinverse.
        weights = [hotelling_template(covariance, channels @ signal.real.flatten()) for signal in spectra.transforms]
        return (torch.stack(weights) @ channels).view(-1, height, width)
