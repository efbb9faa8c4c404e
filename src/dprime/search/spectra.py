"""All that a scanning observer knows of a version: each lesion's mean image, and the noise power spectrum."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from dprime.chunks import Split
from dprime.errors import DprimeError
from dprime.phantoms.power_law import PowerLaw, radial_frequency
from dprime.search.cases import paste
from dprime.search.version import SearchVersion


@dataclass
class Spectra:
    """On one grid, in float64, with each lesion at its centre."""

    signals: Tensor
    noise: Tensor  # its mean is the variance of a pixel
    mean: Tensor

    @property
    def transforms(self) -> Tensor:
        return torch.fft.fft2(torch.fft.ifftshift(self.signals, (-2, -1)))

    def ring_power(self) -> NDArray[np.float64]:
        """Rows of a frequency, in cycles a pixel, and the mean power in the ring about it."""
        size, frequency = min(self.noise.shape), radial_frequency(*self.noise.shape).flatten()
        rings = (frequency * size).round().long()
        means = [torch.bincount(rings, values) / torch.bincount(rings) for values in (frequency, self.noise.flatten())]
        return torch.stack(means, 1)[1 : size // 2 + 1].numpy()

    def exponent(self, low: float, high: float) -> float:
        """beta of 1 / f^beta: a straight line through the rings between two frequencies."""
        rings = self.ring_power()
        first = min(int(np.searchsorted(rings[:, 0], low)), len(rings) - 2)
        band = np.log(rings[first : max(first + 2, int(np.searchsorted(rings[:, 0], high)))])
        return -float(np.polyfit(band[:, 0], band[:, 1], 1)[0])

    def save(self, folder: Path) -> None:
        np.savez(folder / "spectra.npz", **{name: values.numpy() for name, values in vars(self).items()})

    @classmethod
    def load(cls, folder: Path) -> "Spectra":
        with np.load(folder / "spectra.npz") as arrays:
            return cls(**{name: torch.from_numpy(values) for name, values in arrays.items()})


def is_known(version: SearchVersion) -> bool:
    """Whether the images are Gaussian and stationary with a known spectrum, which makes `ideal` truly ideal."""
    return isinstance(version.task.model, PowerLaw) and version.resolution == "hr" and version.is_affine


def known_spectra(version: SearchVersion) -> Spectra:
    task, model = version.task, version.task.model
    signals, centre = (
        torch.zeros(len(task.lesions), model.height, model.width),
        torch.tensor([[model.height // 2, model.width // 2]]),
    )
    for kind, (lesion, amplitude) in enumerate(zip(task.lesions, task.amplitudes, strict=True)):
        paste(signals, torch.tensor([kind]), amplitude * model.stamps(lesion, centre), centre, periodic=True)
    return Spectra(signals.double(), model.spectrum + task.system.sigma_g**2, torch.tensor(model.mean).double())


def measured_spectra(version: SearchVersion, split: Split, count: int, size: int) -> Spectra:
    """From patches. An inserted lesion's image comes from twins, and a real one's from the classes' means."""
    task = version.task
    taper = torch.hann_window(size, device=task.device, dtype=torch.float64)
    taper = taper[:, None] * taper
    window, power = torch.fft.fft2(taper), torch.zeros_like(taper)
    # The last entry is for the patches without a lesion.
    sums, counts = taper.new_zeros(len(task.lesions) + 1, size, size), torch.zeros(len(task.lesions) + 1)
    twins = False
    for chunk, fields in task.layout(split, count):
        patches = task.patches(split, chunk, fields, size, centred=True)
        if not len(patches.kinds):
            continue
        images = version.images(patches.objects(), split, chunk).double()
        power += (
            torch.fft.fft2(taper * images[~patches.present]).abs().square().sum(0) if not patches.present.all() else 0
        )
        if twins := bool(twins or patches.signals.any()):
            images[patches.present] -= version.images(patches.backgrounds, split, chunk, only=patches.present)
        sums.index_add_(0, (patches.kinds % len(sums)).to(task.device), images)
        counts += torch.bincount(patches.kinds % len(sums), minlength=len(sums))
    if not counts.all():
        raise DprimeError(f"The {split} images need both slices without a lesion and slices with each kind of lesion.")
    means = sums / counts.to(task.device)[:, None, None]
    # Take the overall mean level out of the power, now that it is known.
    level, absent = means[-1].mean(), torch.fft.fft2(taper * means[-1])
    power = power / counts[-1] - absent.abs().square() + (absent - level * window).abs().square()
    signals = means[:-1]
    if not twins:  # the classes' backgrounds do not cancel: keep what stands out from its surroundings
        signals = signals - means[-1]
        signals = taper * (signals - (signals * (1 - taper)).sum((1, 2), keepdim=True) / (1 - taper).sum())
    return Spectra(signals.cpu(), (power / taper.square().sum()).cpu(), level.cpu())
