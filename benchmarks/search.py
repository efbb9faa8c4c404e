"""A full-size breast slice, and the scanning observers against scipy.signal.fftconvolve."""

import numpy as np
from scipy.signal import fftconvolve
from timing import DEVICE, bandwidth, race, record, run, seconds

from dprime.objects.breast_slices import BreastSlices
from dprime.observers.scanning import Prewhitening
from dprime.observers.trials import read_cases, run_trials
from dprime.workflow.conditions import conditions
from dprime.workflow.config.load import load_config
from dprime.workflow.jobs.search_images import open_search_version
from dprime.workflow.search_chain import SearchChain

GAINS = [0.8, 0.9, 1.0, 1.1, 1.2]


def slices():
    model = BreastSlices(voxel=0.2, compartments=400, slices=2, height=2048, width=1792, pixel=0.14)
    times = [
        seconds(lambda: model.fields("test", phantom, seed=0, device=DEVICE).images.cpu())  # noqa: B023
        for phantom in range(4 if DEVICE.type == "cuda" else 1)
    ]
    record("A new phantom, its 15 views and two slices of 2048 x 1792", min(times))


def scanning():
    """Both are handed their cases. The last line of each size adds drawing them to our time alone."""

    def compare(height, width, pooling):
        field = {"search_noise": {"background": {"height": height, "width": width}, "margin": 24}}
        condition = conditions(load_config({"preset": "paper", "tasks": field}), "search_noise")[0]
        version = open_search_version({}, **SearchChain(condition, 0).version)
        observer, count = Prewhitening(pooling=pooling).fit(version).model, version.simulator.chunk
        cases, template = version.simulator.cases("test", 0, count), observer.templates[0].numpy().astype(np.float32)
        images = [image for gain in GAINS for image in cases.objects(gain).cpu().numpy()]

        def by_scipy():
            return [fftconvolve(image, template, "same").max() for image in images]

        what = f"Scanning {count} cases of {height} x {width} at five amplitudes ({pooling})"
        floor = 2 * cases.backgrounds.nbytes * (len(GAINS) + 2) / bandwidth()
        race(what, lambda: read_cases(observer, version, cases, "test", 0, GAINS), by_scipy, floor=floor, target=10)
        race("... and drawing them", lambda: run_trials(observer, version, "test", count, GAINS), by_scipy)

    for case in ((160, 200, "max"), (820, 1024, "max"), (820, 1024, "mean")):
        compare(*case)


BENCHMARKS = scanning, slices

if __name__ == "__main__":
    run(*BENCHMARKS)
