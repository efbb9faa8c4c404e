"""Each lesion's mean image and the noise power spectrum of a version: known exactly, or measured on patches."""

import torch

from dprime.core.chunks import Split
from dprime.errors import DprimeError
from dprime.objects.power_law import PowerLaw
from dprime.objects.search_cases import paste
from dprime.observers.spectra import Spectra
from dprime.simulation.search_images import SearchVersion
from dprime.statistics.frequencies import hann_window, noise_power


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
    taper = torch.from_numpy(hann_window((size, size))).to(task.device)
    power = torch.zeros_like(taper)
    # The last entry is for the patches without a lesion.
    sums, counts = taper.new_zeros(len(task.lesions) + 1, size, size), torch.zeros(len(task.lesions) + 1)
    twins = False
    for chunk, fields in task.layout(split, count):
        patches = task.patches(split, chunk, fields, size, centred=True)
        if not len(patches.kinds):
            continue
        images = version.images(patches.objects(), split, chunk).double()
        if not patches.present.all():
            power += noise_power(images[~patches.present])
        if twins := bool(twins or patches.signals.any()):
            images[patches.present] -= version.images(patches.backgrounds, split, chunk, only=patches.present)
        sums.index_add_(0, (patches.kinds % len(sums)).to(task.device), images)
        counts += torch.bincount(patches.kinds % len(sums), minlength=len(sums))
    if not counts.all():
        raise DprimeError(f"The {split} images need both slices without a lesion and slices with each kind of lesion.")
    means = sums / counts.to(task.device)[:, None, None]
    # Take the overall mean level out of the power, now that it is known.
    level = means[-1].mean()
    power = power / counts[-1] - noise_power(means[-1]) + noise_power(means[-1] - level)
    signals = means[:-1]
    if not twins:  # the classes' backgrounds do not cancel: keep what stands out from its surroundings
        signals = signals - means[-1]
        signals = taper * (signals - (signals * (1 - taper)).sum((1, 2), keepdim=True) / (1 - taper).sum())
    return Spectra(signals.cpu(), power.cpu(), level.cpu())
