"""A full-size breast slice, and the scanning observers against scipy.signal.fftconvolve."""

import time

import numpy as np
from scipy.signal import fftconvolve

from dprime.breast.slices import PhantomSlices
from dprime.config.load import load_config
from dprime.devices import best_device
from dprime.observers.scanning import Prewhitening, Scanner
from dprime.plan.conditions import conditions
from dprime.plan.search_chain import SearchChain
from dprime.search.spectra import known_spectra
from dprime.search.trials import run_trials
from dprime.search.version import SearchVersion

GAINS = [0.8, 0.9, 1.0, 1.1, 1.2]


def slices(device):
    model = PhantomSlices(voxel=0.2, compartments=400, slices=2, height=2048, width=1792, pixel=0.14)
    times = []
    for phantom in range(4 if device.type == "cuda" else 1):
        start = time.perf_counter()
        model.fields("test", phantom, seed=0, device=device).images.cpu()
        times.append(time.perf_counter() - start)
    print(f"A new phantom, its 15 views and two slices of 2048x1792: {', '.join(f'{each:.2f}' for each in times)} s")


def scanning(device):
    condition = conditions(load_config({"preset": "paper"}), "search_noise")[0]
    version = SearchVersion.open(SearchChain(condition, 0).version, [], None)
    observer, count = (
        Scanner.fit(Prewhitening(pooling="max"), known_spectra(version), 45),
        2000 if device.type == "cuda" else 60,
    )
    run_trials(observer, version, "validation", 20, GAINS)
    start = time.perf_counter()
    run_trials(observer, version, "test", count, GAINS)
    ours = count / (time.perf_counter() - start)

    cases, template = version.task.cases("test", 0, 4), observer.templates[0].numpy().astype(np.float32)
    start = time.perf_counter()
    for gain in GAINS:
        for image in cases.objects(gain).cpu().numpy():
            fftconvolve(image, template, "same").max()
    theirs = 4 / (time.perf_counter() - start)
    print(
        f"Scanning 1024x820 at five amplitudes, drawing the noise included: {ours:,.0f} cases/s; SciPy "
        f"{theirs:.1f}/s; ratio {ours / theirs:.0f}"
    )


if __name__ == "__main__":
    scanning(best_device())
    slices(best_device())
