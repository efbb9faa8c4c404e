"""CT against a SciPy sparse FBP and scikit-image, and MRI against DeepInverse, on one core."""

import numpy as np
import torch
from scipy import fft, sparse
from skimage.transform import iradon, radon
from timing import race, run

import dprime as dp

torch.set_num_threads(1)
RANDOM, CT = torch.Generator().manual_seed(0), dp.CT()


def plain_fbp(size):
    """A function that gives one noisy region of the water phantom. Its matrix and its mean counts are made once."""
    views, cells, radius, step = CT.views, CT.cells, CT.source_to_centre, CT.cell / CT.source_to_detector
    fan, angles = (np.arange(cells) - (cells - 1) / 2 - CT.offset) * step, 2 * np.pi * np.arange(views) / views
    means = CT.photons * np.exp(-CT.water * 2 * np.sqrt((100**2 - (radius * np.sin(fan)) ** 2).clip(0)))
    y, x = (np.indices((size, size)).reshape(2, -1, 1) - size // 2) * CT.pixel + 28.28
    along, across = radius - x * np.cos(angles) - y * np.sin(angles), x * np.sin(angles) - y * np.cos(angles)
    cell, between = np.divmod((np.arctan2(across, along) - fan[0]) / step, 1)
    columns, weights = cell.astype(int) + cells * np.arange(views), 1 / (along**2 + across**2)
    values = np.hstack([weights * (1 - between), weights * between]).astype(np.float32).ravel()
    starts = 2 * views * np.arange(size**2 + 1)
    matrix = sparse.csr_array((values, np.hstack([columns, columns + 1]).ravel(), starts), (size**2, views * cells))
    apart = fft.fftfreq(2048, 1 / 2048)
    ramp = np.where(apart, -(apart % 2) / (np.pi * np.sin(np.where(apart, apart, 1) * step) / step) ** 2, 0.25)
    gains = fft.rfft(ramp).real * (1 + np.cos(2 * np.pi * fft.rfftfreq(2048) / CT.cutoff)) / 2
    gains, random = (gains * np.pi / views * radius / step).astype(np.float32), np.random.default_rng(0)

    def region():
        integrals = -np.log(random.poisson(means, (views, cells)).astype(np.float32) / np.float32(CT.photons))
        filtered = fft.irfft(fft.rfft(integrals * np.cos(fan).astype(np.float32), 2048) * gains)[:, :cells]
        return 1000 * (matrix @ filtered.ravel() / CT.water - 1)

    return region


def ct_regions():
    for size in (64, 128):
        task, plain = dp.Task(dp.LowContrastPhantom(size=size), dp.Insert(diameter=3)), plain_fbp(size)
        images = dp.simulate(task, CT, test_images=250, twins=False, device="cpu")
        ours = next(images.batches()).images
        print(f"Noise SD: ours {ours.std():.1f} HU, SciPy's {np.std([plain() for _ in range(8)]):.1f} HU")
        race(
            f"250 regions of {size} x {size}, noise included",
            lambda: next(images.batches()),  # noqa: B023
            lambda: [plain() for _ in range(250)],  # noqa: B023
            rounds=2,
            target=10,
        )


def ct_whole():
    """scikit-image's beam is parallel, and it adds no noise."""
    angles, inside = np.arange(CT.views) * 360 / CT.views, np.hypot(*np.indices((512, 512)) - 256) < 250
    for count in (1, 4, 16):
        slices = inside * np.random.default_rng(0).normal(1000, 100, (count, 512, 512)).astype(np.float32)
        race(
            f"{count} of 512 x 512, projected and reconstructed",
            lambda: CT.image(torch.from_numpy(slices) - 1000, "lr", RANDOM),  # noqa: B023
            lambda: [iradon(radon(each, angles), angles) for each in slices],  # noqa: B023
            rounds=1,
        )


def mri():
    from deepinv.physics import GaussianNoise, MultiCoilMRI

    for size, count in ((96, 100), (320, 16)):
        objects, system = 50 + torch.rand(count, size, size), dp.MRI(size=size)
        ours, x = system.physics(), torch.stack([objects, 0 * objects], 1)
        theirs = MultiCoilMRI(mask=ours.mask.clone(), coil_maps=ours.coil_maps, noise_model=GaussianNoise(1.0))
        sense = system.replace(reconstruction="sense")
        race(
            f"{count} of {size} x {size}, zero-filled",
            lambda: system.image(objects, "lr", RANDOM),  # noqa: B023
            lambda: theirs.A_adjoint(theirs(x), rss=True),  # noqa: B023
        )
        race(
            f"{count} of {size} x {size}, SENSE",
            lambda: sense.image(objects, "lr", RANDOM),  # noqa: B023
            lambda: theirs.prox_l2(0 * x, theirs(x), 1 / sense.regularisation),  # noqa: B023
            rounds=1,
        )


BENCHMARKS = ct_regions, ct_whole, mri

if __name__ == "__main__":
    run(*BENCHMARKS)
