"""Each lesion's mean image and the noise power spectrum of a version: known exactly, or measured on patches."""

import torch

from dprime.core.chunks import Split
from dprime.errors import DprimeError
from dprime.objects.power_law import PowerLaw
from dprime.objects.search_cases import paste
from dprime.observers.search_set import SearchSet
from dprime.observers.spectra import Spectra
from dprime.simulation.search_simulator import SearchSimulator
from dprime.statistics.frequencies import hann_window, noise_power


def known_spectra(simulator: SearchSimulator) -> Spectra:
    """Of the hr images of power-law noise."""
    noise = simulator.background
    assert isinstance(noise, PowerLaw)
    signals = torch.zeros(len(simulator.lesions), noise.height, noise.width)
    centre = torch.tensor([[noise.height // 2, noise.width // 2]])
    for kind, (lesion, amplitude) in enumerate(zip(simulator.lesions.values(), simulator.amplitudes, strict=True)):
        paste(signals, torch.tensor([kind]), amplitude * lesion.stamps(noise, centre), centre, periodic=True)
    power = noise.spectrum(noise.sides) + (simulator.system.reference_noise_variance or 0)
    return Spectra(signals.double(), power, torch.tensor(noise.mean).double())


def measured_spectra(version: SearchSet, simulator: SearchSimulator, split: Split, size: int) -> Spectra:
    """From patches. An inserted lesion's image comes from twins, and a real one's from the classes' means."""
    taper = torch.from_numpy(hann_window((size, size))).to(simulator.device)
    power = torch.zeros_like(taper)
    # The last entry is for the patches without a lesion.
    sums, counts = taper.new_zeros(len(simulator.lesions) + 1, size, size), torch.zeros(len(simulator.lesions) + 1)
    twins = False
    for chunk, fields in version.layout(split):
        patches = simulator.patches(split, chunk, fields, size, centred=True)
        if not len(patches.kinds):
            continue
        images = version.images(patches.objects(), split, chunk).double()
        if not patches.present.all():
            power += noise_power(images[~patches.present])
        if twins := bool(twins or patches.signals.any()):
            images[patches.present] -= version.images(patches.backgrounds, split, chunk, only=patches.present)
        sums.index_add_(0, (patches.kinds % len(sums)).to(simulator.device), images)
        counts += torch.bincount(patches.kinds % len(sums), minlength=len(sums))
    if not counts.all():
        raise DprimeError(f"The {split} images need both slices without a lesion and slices with each kind of lesion.")
    means = sums / counts.to(simulator.device)[:, None, None]
    # Take the overall mean level out of the power, now that it is known.
    level = means[-1].mean()
    power = power / counts[-1] - noise_power(means[-1]) + noise_power(means[-1] - level)
    signals = means[:-1]
    if not twins:  # the classes' backgrounds do not cancel: keep what stands out from its surroundings
        signals = signals - means[-1]
        signals = taper * (signals - (signals * (1 - taper)).sum((1, 2), keepdim=True) / (1 - taper).sum())
    return Spectra(signals.cpu(), power.cpu(), level.cpu())
