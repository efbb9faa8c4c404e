"""Clustered lumpy backgrounds against a direct sum: NumPy's in float32, and on a GPU, PyTorch's."""

import numpy as np
import torch
from timing import DEVICE, record, run, seconds

import dprime
from dprime.objects.blobs import add_directly
from dprime.objects.harmonics import harmonic_sum
from dprime.objects.lumpy import ClusteredLumpy

MODEL = ClusteredLumpy()
ROUNDS = 3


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


def backgrounds():
    """The direct sum is timed on a few images, and scaled to as many as ours draws."""
    count, few = (50_000, 100) if DEVICE.type == "cuda" else (2000, 8)
    blobs = MODEL.draw_blobs(few, torch.Generator(DEVICE).manual_seed(0))
    exact = torch.zeros(few, 128, 128, dtype=torch.float32 if DEVICE.type == "cuda" else torch.float64, device=DEVICE)
    add_directly(exact, blobs, MODEL.shape)
    print(f"RMS error against a direct sum: {(MODEL.render(blobs, few) - exact).square().mean().sqrt():.4f}")

    def direct():
        if DEVICE.type == "cuda":
            return add_directly(torch.zeros_like(exact), blobs, MODEL.shape)
        images = [numpy_sum(blobs.select(blobs.image == image)) for image in range(few)]
        assert np.abs(images - exact.numpy()).max() < 0.01

    def ours():
        harmonic_sum.cache_clear()  # each call pays for its set-up
        dprime.clustered_lumpy(count, seed=0, device=DEVICE)

    mine, theirs = np.min([(seconds(ours), seconds(direct) * count / few) for _ in range(ROUNDS)], 0)
    record(f"{count:,} lumpy backgrounds", mine, theirs, target=100)
    return count / mine


BENCHMARKS = (backgrounds,)

if __name__ == "__main__":
    run(*BENCHMARKS)
