"""Whole jobs as users start them, from Python and from the command line, on small and large inputs.

The baselines are the scripts that one would write without dprime. They give an estimate and no interval.
"""

import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import torch
from runs import DPRIME
from scipy.ndimage import gaussian_filter
from scipy.stats import mannwhitneyu
from timing import race, record, run, seconds

import dprime as dp
from dprime.observers.channels import View, laguerre_gauss

SMOOTH = torch.nn.AvgPool2d(3, stride=1, padding=1)
RANDOM = np.random.default_rng(0)


def command(*arguments):
    subprocess.run([*DPRIME, *map(str, arguments)], check=True, capture_output=True)


def spot(size):
    return np.exp(-(np.hypot(*np.indices((size, size)) - size // 2) ** 2) / 18).astype(np.float32)


def plain_study(size, count):
    """Power-law noise, blur and noise; then a CHO on those images and on the network's, trained on half of them."""
    radii = np.hypot(np.fft.fftfreq(size)[:, None], np.fft.rfftfreq(size)).clip(1 / size)
    objects = np.fft.irfft2(np.fft.rfft2(RANDOM.standard_normal((count, size, size), np.float32)) * radii**-1.4)
    objects[1::2] += spot(size)
    lr = gaussian_filter(objects.astype(np.float32), (0, 1.5, 1.5)) + RANDOM.standard_normal(objects.shape, np.float32)
    channels = laguerre_gauss(View.central((size, size)), 5, 8).reshape(5, -1)
    for images in (lr, SMOOTH(torch.from_numpy(lr)).numpy()):
        training, test = np.split(images.reshape(count, -1) @ channels.T, 2)
        weights = np.linalg.solve(np.cov(training.T), training[1::2].mean(0) - training[::2].mean(0))
        mannwhitneyu(test[1::2] @ weights, test[::2] @ weights)


def from_python():
    def judged(task, system, count, observers=(), model=SMOOTH):
        lr = dp.simulate(task, system, test_images=count)
        dp.evaluate({"lr": lr, "mine": lr.restored(model)}, observers=observers or ["lg_cho"], stop_early=False)

    blur = dp.ImagingSystem(blur_sd=1.5, sigma_p=0, sigma_g=1)
    for size, count in ((40, 1000), (160, 6000)):
        ours = partial(judged, dp.Task(dp.PowerLaw(size=size), dp.Gaussian(diameter=7, contrast=6)), blur, count)
        race(f"simulate and evaluate: {count:,} images of {size}", ours, partial(plain_study, size, count), rounds=2)
    for size, count in ((32, 500), (96, 2000)):
        task = dp.Task(dp.LowContrastPhantom(size=size), dp.Insert(diameter=5))
        record(f"The same for CT, with the ideal: {count:,} of {size}", seconds(partial(judged, task, dp.CT(), count)))
    for size, count in ((48, 500), (160, 2000)):
        task = dp.Task(dp.PowerLaw(size=size), dp.Gaussian(diameter=4, contrast=6))
        record(
            f"The same for MRI, with the ideal: {count:,} of {size}", seconds(partial(judged, task, dp.MRI(), count))
        )
    lumpy = dp.Task(dp.Lumpy(), dp.Gaussian(diameter=7, contrast=8))
    noisy = dp.ImagingSystem(blur_sd=0.5, sigma_p=0, sigma_g=20)
    record(
        "The same with the sampled ideal: 1,000 of 64",
        seconds(partial(judged, lumpy, noisy, 1000, ["lg_cho", "ideal"])),
    )


def as_a_loss():
    def plain(absent, present, channels):
        first, second = (each.flatten(1) @ channels.flatten(1).T.float() for each in (absent, present))
        difference = (second - first).mean(0)
        return (difference @ torch.linalg.solve((first.T.cov() + second.T.cov()) / 2, difference)).sqrt()

    def steps(loss, images, channels):
        for _ in range(20):
            torch.autograd.grad(loss(*images, channels), images)

    for size, count in ((32, 64), (128, 250)):
        images = [torch.randn(count, 1, size, size, requires_grad=True) for _ in range(2)]
        channels = dp.gabor_channels(size, frequencies=[0.1, 0.2])
        ours, theirs = (partial(steps, loss, images, channels) for loss in (dp.detectability, plain))
        race(f"detectability and its gradient, 20 times: {count} pairs of {size}", ours, theirs, target=None)


def scans():
    for size, count in ((64, 100), (512, 300)):
        with TemporaryDirectory() as name:
            folder, versions = Path(name), []
            for dose in (25, 50, 100):
                for method, sd in (("fbp", 1), ("mine", 0.8)):
                    files = [folder / f"{method}{dose}{kind}.npy" for kind in ("absent", "present")]
                    for label, file in enumerate(files):
                        noise = RANDOM.standard_normal((count, size, size), np.float32) * (sd * (100 / dose) ** 0.5)
                        np.save(file, noise + 0.4 * label * spot(size))
                    versions += ["--name", method, "--dose", dose, "--absent", files[0], "--present", files[1]]
            (folder / "model.py").write_text("def same(images):\n    return 0.5 * images\n")
            region, absent = ["--size", 32, "--case-axis", 0], ["--absent", files[0]]
            for what, arguments in {
                "a dose saving from 12 sets": [*versions, "--disc", 7],
                "a signal inserted into one set": [*absent, "--disc", 7, "--contrast", 0.3],
                "a model on two sets": [*absent, "--present", files[1], "--model", f"{folder}/model.py:same"],
            }.items():
                time = seconds(partial(command, "evaluate", *arguments, *region))
                record(f"dprime evaluate: {what} of {count} images of {size}", time)


def readers():
    for panel, cases in ((5, 100), (20, 5000)):
        rows = pd.MultiIndex.from_product(
            [range(panel), ["a", "b"], range(cases)], names=["reader", "treatment", "case"]
        )
        rows = rows.to_frame().assign(truth=lambda rows: rows["case"] % 2)
        rows["rating"] = (RANDOM.normal(size=len(rows)) + rows["truth"]).round(1)
        with TemporaryDirectory() as folder:
            rows.to_csv(rated := Path(folder, "rated.csv"), index=False)
            forced = rows.assign(correct=(rows.pop("rating") > 0).astype(int)).drop(columns="truth")
            forced.to_csv(chosen := Path(folder, "forced.csv"), index=False)
            for what, arguments in {
                "sizing": [rated, "--threshold", 0.5, "--effect", 0.05],
                "forced choice": [chosen],
            }.items():
                record(
                    f"dprime mrmc, {what}: {panel} readers of {cases:,} cases",
                    seconds(partial(command, "mrmc", *arguments)),
                )


BENCHMARKS = from_python, as_a_loss, scans, readers

if __name__ == "__main__":
    run(*BENCHMARKS)
