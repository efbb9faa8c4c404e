"""Clustered lumpy backgrounds against a direct sum: NumPy's in float32, and on a GPU, PyTorch's."""

import numpy as np
import torch
from timing import seconds

import dprime
from dprime.objects.blobs import add_directly
from dprime.objects.harmonics import harmonic_sum
from dprime.objects.lumpy import ClusteredLumpy

MODEL = ClusteredLumpy()
ROUNDS = 5


def numpy_sum(blobs):
    """A blob at a time, which keeps the arrays in cache, and with no trigonometry per pixel."""
    pixels = np.arange(128, dtype=np.float32)
    image = np.zeros((128, 128), np.float32)
    for y, x, angle in zip(*(field.numpy() for field in blobs[1:]), strict=True):
        dy, dx = pixels[:, None] - y, pixels - x
        along, across = np.cos(angle) * dx + np.sin(angle) * dy, np.cos(angle) * dy - np.sin(angle) * dx
        radius = np.sqrt(dx * dx + (dy * dy + 1e-20))
        image += np.exp(-2.1 * np.sqrt(((along / 5) ** 2 + (across / 2) ** 2) / radius))
    return image


def compare(device, count, direct_rate):
    rates = []
    for seed in range(ROUNDS):  # in turn, so that a busy machine slows both alike
        harmonic_sum.cache_clear()  # each call pays for its set-up
        rates.append((count / seconds(lambda: dprime.clustered_lumpy(count, seed=seed, device=device)), direct_rate()))  # noqa: B023
    ours, direct = np.array(rates).T
    ratios = ours / direct
    print(
        f"{device}: {ours.mean():,.0f} images/s in calls for {count:,}; direct sum {direct.mean():,.1f}/s; "
        f"ratio {ratios.mean():.0f} ({ratios.min():.0f} to {ratios.max():.0f} over {ROUNDS} rounds)"
    )


if __name__ == "__main__":
    blobs = MODEL.draw_blobs(8, torch.Generator().manual_seed(0))
    each = [blobs.select(blobs.image == image) for image in range(8)]
    exact = torch.zeros(8, 128, 128, dtype=torch.float64)
    add_directly(exact, blobs, MODEL.shape)
    assert np.abs(numpy_sum(each[0]) - exact[0].numpy()).max() < 0.01
    print(f"RMS error against a float64 direct sum: {(MODEL.render(blobs, 8) - exact).square().mean().sqrt():.4f}")
    print(f"CPU threads: {torch.get_num_threads()}")
    compare("cpu", 2000, lambda: 8 / seconds(lambda: [numpy_sum(part) for part in each]))
    if torch.cuda.is_available():
        many = MODEL.draw_blobs(100, torch.Generator("cuda").manual_seed(0))
        images = torch.zeros(100, 128, 128, device="cuda")
        add_directly(images, many, MODEL.shape)
        print(
            f"cuda: RMS difference from the direct sum {(MODEL.render(many, 100) - images).square().mean().sqrt():.4f}"
        )
        compare("cuda", 50_000, lambda: 100 / seconds(lambda: add_directly(images, many, MODEL.shape)))
