"""Covariances, the regularised Hotelling sweep, SSIM and DeLong's test, each against the usual tool."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from scipy.linalg.blas import dsyrk
from skimage.metrics import structural_similarity
from timing import DEVICE, bandwidth, peak_flops, race, record, run, seconds

import dprime
from dprime.core.chunks import CHUNK

PROC = """
suppressMessages(library(pROC)); d <- read.csv(commandArgs(TRUE)[1])
time <- system.time({
  a <- roc(d$label, d$a, levels = 0:1, direction = "<"); b <- roc(d$label, d$b, levels = 0:1, direction = "<")
  test <- roc.test(a, b, method = "delong", paired = TRUE)
})
cat(time[["elapsed"]], format(test$statistic, digits = 15))
"""


def covariance():
    def compare(side, count):
        images = torch.randn(count, side, side, device=DEVICE)
        rows = images.flatten(1).double()

        def ours():
            moments = dprime.Moments(side**2, DEVICE)
            for chunk in images.split(CHUNK):
                moments.add(chunk)
            return moments.covariance

        race(
            f"Covariance of {count:,} images of {side} x {side}",
            ours,
            (lambda: rows.T @ rows) if rows.is_cuda else lambda: dsyrk(1, rows.numpy().T),
            floor=count * side**4 / peak_flops(torch.float64),
            target=0.8,  # the baseline is the bare product
        )

    compare(24, 40_000)
    compare(64, 10_000)


def sweep():
    def compare(side):
        rows = torch.randn(2 * side**2, side**2, dtype=torch.float64, device=DEVICE) * torch.logspace(0, -3, side**2)
        matrix, difference, thresholds = rows.T @ rows, rows[0], np.logspace(-2, -9, 15)

        def by_svd():
            left, values, right = np.linalg.svd(matrix.cpu().numpy())
            along = left.T @ difference.cpu().numpy() / values
            return [(along * (values >= each * values[0])) @ right for each in thresholds]

        race(
            f"15 regularised templates of {side} x {side}",
            lambda: dprime.regularised_templates(matrix, difference, thresholds=thresholds),
            by_svd,
            floor=4 / 3 * side**6 / peak_flops(torch.float64),  # to a tridiagonal matrix
            rounds=1 if side > 40 else 3,
        )

    compare(28)
    compare(64)


def ssim():
    def compare(count, height, width):
        first, second = (50 + torch.randn(2, count, height, width)).to(DEVICE)
        pairs = list(zip(first.cpu().numpy(), second.cpu().numpy(), strict=True))
        options = {"data_range": 128, "gaussian_weights": True, "use_sample_covariance": False}
        race(
            f"SSIM of {count} images of {height} x {width}",
            lambda: dprime.ssim(first, second, data_range=128),
            lambda: [structural_similarity(*pair, **options) for pair in pairs],
            floor=max(
                2 * first.nbytes / bandwidth(), 200 * first.numel() / peak_flops(torch.float32)
            ),  # 8 filters of 11
        )

    for case in ((1000, 48, 48), (500, 128, 128), (4, 1500, 1100)):
        compare(*case)


def delong():
    if not shutil.which("Rscript"):
        return print("DeLong's test is not compared: that needs R and pROC (Debian's r-cran-proc).")

    def compare(count, file):
        labels = np.arange(count) % 2
        shared, a, b = np.random.default_rng(0).normal(size=(3, count))
        a, b = shared + a + labels, shared + b + 0.99 * labels
        np.savetxt(file, np.c_[labels, a, b], "%.17g", ",", header="label,a,b", comments="")
        outputs = []

        def ours():
            return dprime.compare(dprime.roc(labels, a), dprime.roc(labels, b))

        def r():
            outputs.append(
                subprocess.run(["Rscript", "-e", PROC, file], capture_output=True, check=True).stdout.split()
            )

        command = [Path(sys.executable).with_name("dprime"), "roc", file, "--json"]
        what = f"Paired DeLong test of {count:,} cases"
        race(f"{what}, from a CSV file", lambda: subprocess.run(command, capture_output=True, check=True), r)
        theirs, z = np.array(outputs, float).min(0)
        assert np.isclose(ours().z, z, rtol=1e-8)
        record(f"{what}, in memory", min(seconds(ours) for _ in range(3)), theirs, target=4)

    with tempfile.TemporaryDirectory() as folder:
        for count in (30_000, 1_000_000):
            compare(count, Path(folder, "scores.csv"))


BENCHMARKS = covariance, sweep, ssim, delong

if __name__ == "__main__":
    run(*BENCHMARKS)
