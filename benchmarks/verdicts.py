"""Whether verdicts keep their error rates when a whole study is run again from other seeds.

    python benchmarks/verdicts.py [linear] [network] [--seeds 200] [--network-seeds 20]

The task is a Gaussian spot in power-law noise, so every linear observer's true d' has a closed form. Each study has one
comparison, so its interval is at 95%. A network's truth is its mean over the seeds.
"""

import argparse
import sys

import numpy as np
import torch

import dprime as dp
from dprime.observers.channels import View, laguerre_gauss

SIZE, NOISE, MORE_NOISE, WIDTH = 16, 3.0, 4.0, 6
TASK = dp.Task(dp.PowerLaw(size=SIZE), dp.Gaussian(diameter=3, contrast=5))
SIZES = {"training_images": 2000, "validation_images": 500, "test_images": 2000}
FREQUENCIES = np.hypot(*np.meshgrid(*[np.fft.fftfreq(SIZE)] * 2))
GAINS = 0.1 + 0.9 * np.exp(-((FREQUENCIES / 0.15) ** 2))  # nowhere zero, so the filter can be undone


def smoothed(images):
    return torch.fft.ifft2(torch.fft.fft2(images) * torch.from_numpy(GAINS)).real.to(images.dtype)


def versions(seed):
    lr, noisier = (
        dp.simulate(TASK, dp.ImagingSystem(blur_sd=0, sigma_p=0, sigma_g=noise), seed=seed, device="cpu", **SIZES)
        for noise in (NOISE, MORE_NOISE)
    )
    return lr, {"filter": lr.restored(smoothed), "more noise": noisier}


def true_dprime(channels, gains=1.0, noise=NOISE):
    """From the spectra, with no images."""
    spot = TASK.signal.insert(torch.zeros(1, SIZE, SIZE), torch.ones(1), None)[0].numpy()
    signal = gains * np.fft.fft2(spot, norm="ortho")
    power = gains**2 * (TASK.background.spectrum((SIZE, SIZE)).numpy() + noise**2)
    responses = np.fft.fft2(channels, norm="ortho").reshape(len(channels), -1)
    mean, covariance = (responses.conj() @ signal.ravel()).real, (responses.conj() * power.ravel() @ responses.T).real
    return np.sqrt(mean @ np.linalg.solve(covariance, mean))


def studies(observer, version, seeds):
    for seed in range(seeds):
        lr, others = versions(seed)
        yield dp.evaluate({"lr": lr, version: others[version]}, observers=[observer]).comparisons[0]


def report(title, rows, truth, *, has_no_effect):
    """Gives whether it meets the limits: 92% covered and, where nothing changes, at most 7% called better or worse."""
    covered = sum(row["dprime_change_low"] <= truth <= row["dprime_change_high"] for row in rows)
    called = sum(row["verdict"] in ("better", "worse") for row in rows)
    changes = np.array([row["dprime_change"] for row in rows])
    half_width = np.mean([row["dprime_change_high"] - row["dprime_change_low"] for row in rows]) / 2
    print(
        f"{title:36} truth {truth:+.1%}; estimates {changes.mean():+.1%}, SD {changes.std(ddof=1):.1%}; half-width "
        f"{half_width:.1%}; of {len(rows)}: {covered} covered, {called} better or worse",
        flush=True,
    )
    return covered >= 0.92 * len(rows) and not (has_no_effect and called > 0.07 * len(rows))


def linear(seeds):
    pixels, channels = np.eye(SIZE**2).reshape(-1, SIZE, SIZE), laguerre_gauss(View.central((SIZE, SIZE)), 5, WIDTH)
    observers = {"Hotelling": (dp.Hotelling(), pixels), "CHO": (dp.LaguerreGaussCHO(width=WIDTH), channels)}
    for name, (observer, sees) in observers.items():
        for version, changed in {"filter": {"gains": GAINS}, "more noise": {"noise": MORE_NOISE}}.items():
            truth = true_dprime(sees, **changed) / true_dprime(sees) - 1
            rows = list(studies(observer, version, seeds))
            yield report(f"{name}, {version}", rows, truth, has_no_effect=abs(truth) < 1e-9)


def network(seeds):
    """Too few seeds to hold to the limits, so only counted."""
    training = {"images": 2000, "validation_images": 500, "batch": 50, "steps": 80, "validate_every": 40}
    for title, start in {"ResNet from Hotelling": dp.Hotelling(), "ResNet from nothing": None}.items():
        observer = dp.ResNet(blocks=[1], filters=8, start=start, training=training | {"learning_rate": 0.003})
        rows = list(studies(observer, "filter", seeds))
        report(f"{title}, filter", rows, np.mean([row["dprime_change"] for row in rows]), has_no_effect=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=["linear", "network"])
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--network-seeds", type=int, default=20)
    given = parser.parse_args()
    met = list(linear(given.seeds)) if "linear" in given.parts else []
    if "network" in given.parts:
        network(given.network_seeds)
    sys.exit(0 if all(met) else "A limit was missed.")
