"""How often the 95% intervals of `dprime roc` and `dprime evaluate` cover the truth.

    python benchmarks/coverage.py [roc] [evaluate] [--studies 1000]

An observer that learns has as its truth the AUC on all cases, averaged over training sets of four fifths of
the study's size. That is found here from the noise's known covariance, without dprime's own training.
"""

import argparse
import sys

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri

from dprime import compare, evaluate, roc
from dprime.observers.channels import View, laguerre_gauss

CASES, AUCS, SIZE, WIDTH, TRAINING_SETS = (10, 25, 100), (0.75, 0.90, 0.98), 12, 5, 4000
VIEW = View.central((SIZE, SIZE))
SIGNAL = np.exp(-(np.hypot(*VIEW.offsets) ** 2) / (2 * 1.5**2))
# Lumps, plus white noise. A second version of each image has half as much white noise again.
BLUR = gaussian_filter(np.eye(SIZE**2).reshape(-1, SIZE, SIZE), (0, 2, 2)).reshape(SIZE**2, -1)
COVARIANCE, EXTRA = 16 * BLUR.T @ BLUR + np.eye(SIZE**2), 0.5
CHO = f"lg_cho {{width: {WIDTH}}}"
OBSERVERS = {  # its name, and whether the signal is known
    "NPW, known signal": ("npw", True),
    "NPW, learned signal": ("npw", False),
    "CHO, known signal": (CHO, True),
    "CHO, learned signal": (CHO, False),
}


def true_auc(observer, known, cases, covariance):
    """As a function of the signal's amplitude."""
    random, trained = np.random.default_rng(1), round(0.8 * cases)
    channels = np.eye(SIZE**2) if observer == "npw" else laguerre_gauss(VIEW, 5, WIDTH).reshape(5, -1)
    signal, covariance = channels @ SIGNAL.ravel(), channels @ covariance @ channels.T
    root = np.linalg.cholesky(covariance).T
    error = random.normal(size=(TRAINING_SETS, len(signal))) @ root * np.sqrt(2 / trained) * (not known)
    if observer != "npw":
        draws = random.normal(size=(TRAINING_SETS, 2 * trained - 2, len(signal))) @ root
        inverses = np.linalg.inv(draws.transpose(0, 2, 1) @ draws)

    def auc(amplitude):
        weights = amplitude * signal + error
        weights = weights if observer == "npw" else np.einsum("sij,sj->si", inverses, weights)
        return ndtr(amplitude * weights @ signal / np.sqrt(2 * (weights @ covariance * weights).sum(1))).mean()

    return auc


def evaluate_coverage(observer, known, cases, auc, studies, random):
    """Of the AUC, and of a paired difference; and the share of intervals with no width."""
    truth = true_auc(observer, known, cases, COVARIANCE)
    amplitude = brentq(lambda amplitude: truth(amplitude) - auc, 1e-3, 100)
    loss = true_auc(observer, known, cases, COVARIANCE + EXTRA * np.eye(SIZE**2))(amplitude) - auc
    root, hits = np.linalg.cholesky(COVARIANCE).T, np.zeros(3)
    for _ in range(studies):
        images = (random.normal(size=(2, cases, SIZE**2)) @ root).reshape(2, cases, SIZE, SIZE)
        images[1] += amplitude * SIGNAL
        noisier = images + random.normal(0, EXTRA**0.5, images.shape)
        result = evaluate(
            *({"first": first, "second": second} for first, second in zip(images, noisier, strict=True)),
            signal=SIGNAL if known else None,
            observers=[observer],
            paired=True,
        )
        row, pair = result.detection[0], result.comparisons[0]
        low, high = row["auc_low"], row["auc_high"]
        hits += (low <= auc <= high, pair["low"] <= loss <= pair["high"], low == high)
    return 100 * hits / studies


def roc_coverage(interval, sd_present, cases, auc, studies, random):
    labels = np.repeat([0, 1], cases)
    shift = ndtri(auc) * np.hypot(1, sd_present)
    weaker = ndtr(0.8 * ndtri(auc))
    hits = np.zeros(3)
    for _ in range(studies):
        noise = random.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], 2 * cases).T * np.where(labels, sd_present, 1)
        first, second = (
            roc(labels, n + s * shift * labels, interval=interval) for n, s in zip(noise, (1, 0.8), strict=True)
        )
        pair = compare(first, second)
        hits += (
            first.auc_low <= auc <= first.auc_high,
            pair.low <= auc - weaker <= pair.high,
            first.auc_low == first.auc_high,
        )
    return 100 * hits / studies


def report(title, coverage, options, studies, *, is_default=True):
    """Prints a row for each number of cases, and gives how many cells miss the limits."""
    random, misses = np.random.default_rng(0), 0
    for cases in CASES:
        cells = np.array([coverage(*options, cases, auc, studies, random) for auc in AUCS])
        too_high = (cells[:, 0] > 98) & (cases == 100) & (np.array(AUCS) <= 0.9)
        missed = int(((cells[:, 0] < 92) | too_high | (cells[:, 2] > 0)).sum()) * is_default
        columns = (" / ".join(f"{each:5.1f}" for each in column) for column in cells.T)
        print(f"{title:26} {cases:4} |", " | ".join(columns), "MISSED" * (missed > 0), flush=True)
        misses += missed
    return misses


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("commands", nargs="*", default=["roc", "evaluate"])
    parser.add_argument("--studies", type=int, default=1000)
    given, misses = parser.parse_args(), 0
    print(f"Per cent of {given.studies} studies, at AUCs of {AUCS}: the AUC covered | a difference | zero width")
    if "roc" in given.commands:
        for interval in ("score", "delong"):
            for sd in (1, 2):
                title = f"roc, {interval}, SDs 1 and {sd}"
                misses += report(title, roc_coverage, (interval, sd), given.studies, is_default=interval == "score")
    if "evaluate" in given.commands:
        misses += sum(report(title, evaluate_coverage, each, given.studies) for title, each in OBSERVERS.items())
    sys.exit(f"{misses} cells are under 92%, over 98% at 100 cases, or have no width." if misses else 0)
