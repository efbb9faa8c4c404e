from dataclasses import replace

import numpy as np
import pytest
import torch
from in_process import version_of
from scipy.special import eval_laguerre

import dprime as dp
from dprime.core.observer import score_together
from dprime.observers.channels import View, difference_of_gaussians, laguerre_gauss
from dprime.observers.hotelling import SecondOrder
from dprime.observers.templates import fit_together, save_together
from dprime.observers.user_observer import PythonObserver
from dprime.simulation.frequencies import frequency_response
from dprime.statistics.summary import roc_of


def test_laguerre_gauss_channels_are_orthonormal_and_follow_their_formula():
    channels = laguerre_gauss(View((96, 96), (47.5, 48)), 6, 14)
    np.testing.assert_allclose(np.tensordot(channels, channels, ((1, 2), (1, 2))), np.eye(6), atol=1e-6)
    x = np.pi * (2.5**2 + 4**2) / 14**2
    np.testing.assert_allclose(channels[:, 50, 52], 2**0.5 / 14 * np.exp(-x) * eval_laguerre(range(6), 2 * x))


def test_a_channels_width_is_fitted_to_the_signal():
    y, x = np.mgrid[-16:16, -16:16]
    view = View.central((32, 32), -np.exp(-(x**2 + y**2) / (2 * 3**2)))
    assert dp.LaguerreGaussCHO().for_view(view).width == pytest.approx(3 * np.sqrt(2 * np.pi), rel=0.01)


def test_a_difference_of_gaussians_is_that_in_space_too():
    y, x = np.mgrid[:128, :128]
    squared = (y - 60.5) ** 2 + (x - 70) ** 2
    wide, narrow = (2 * np.pi * s**2 * np.exp(-2 * np.pi**2 * s**2 * squared) for s in (2 * 0.03, 0.03))
    found = difference_of_gaussians(View((128, 128), (60.5, 70)), 3, 0.015, 2, 2)
    np.testing.assert_allclose(found[0], wide - narrow, atol=1e-9)


def test_the_default_eye_filter_peaks_at_4_cycles_a_degree_and_is_applied_twice():
    gain = np.fft.fft(dp.NPWE().match(np.eye(1, 350), View.central((1, 350)))[0]).real
    assert gain[:175].argmax() == 40 and gain[20] == pytest.approx((2**1.3 * np.exp(-0.0406 * 4)) ** 2)


def test_internal_noise_gives_its_closed_form():
    random = np.random.default_rng(0)
    root, channels, signal = random.normal(size=(9, 9)), random.normal(size=(3, 9)), random.normal(size=9)
    covariance = channels @ root @ root.T @ channels.T
    found = SecondOrder(torch.tensor(covariance), torch.tensor(channels @ signal)).weigh_channels(0.5)
    template = found.weights[0].numpy() @ channels
    expected = channels @ signal @ np.linalg.solve(covariance + 0.5 * np.diag(covariance.diagonal()), channels @ signal)
    assert (template @ signal) ** 2 / (np.sum((template @ root) ** 2) + found.noise**2) == pytest.approx(expected)


def test_simulated_images_get_every_observer(tmp_path, make_task):
    (tmp_path / "mine.py").write_text(
        "def match(images, signal):\n    return (images * signal).sum((1, 2))\n"
        "def pixels(images):\n    return images.reshape(len(images), -1)\n"
    )
    version = version_of(make_task(background={"size": 32, "clusters": 10}), "hr", 8)
    observers = {
        "hotelling": dp.Hotelling(),
        "pixels": PythonObserver(source=f"{tmp_path}/mine.py:pixels"),
        "npw": dp.NPW(),
        "match": PythonObserver(source=f"{tmp_path}/mine.py:match"),
        "noisy": dp.NPW(internal_noise=3),
    }
    fit_together(observers, version)
    save_together(observers, tmp_path)
    loaded = {name: dp.load_observer(tmp_path, name) for name in observers}
    hotelling, pixels, npw, match, noisy = score_together(loaded, version).values()
    np.testing.assert_allclose(pixels.score, hotelling.score, atol=1e-6)
    assert roc_of(match).auc == pytest.approx(roc_of(npw).auc, abs=1e-5)
    assert np.corrcoef(noisy.score, npw.score)[0, 1] == pytest.approx(0.5, abs=0.08)
    assert loaded["hotelling"].record["learned"]


@pytest.mark.parametrize("twins", [False, True])
def test_a_simulated_version_transfers_the_signal_as_its_blur_does(make_task, twins):
    task = make_task(background={"size": 64, "clusters": 10})
    versions = (replace(version_of(task, resolution, 32), has_twin_cases=twins) for resolution in ("hr", "lr"))
    sharp, blurred = (frequency_response(each, each.batch("test", 0)) for each in versions)
    assert sharp[:10, 2] == pytest.approx(1, abs=0.01)
    assert blurred[:10, 2] == pytest.approx(np.exp(-2 * (np.pi * 1.5 * blurred[:10, 0]) ** 2), abs=0.02)
    level = float(task.objects("test", 0).images.mean())
    assert blurred[-5:, 1].mean() == pytest.approx(0.35**2 + 0.013**2 * level, rel=0.06)  # the noise is added last


def test_signals_that_the_region_cuts_are_transferred_as_the_blur_does_too(make_task):
    degradation = {"downsampling": 1}
    task = make_task("observer_capacity", tasks={"calcification": {"degradation": degradation}})
    version = version_of(task, "lr", 80)
    frequency, _, transfer = frequency_response(version, version.batch("test", 0)).T
    measured = ~np.isnan(transfer)
    assert measured.sum() > 10
    assert transfer[measured] == pytest.approx(np.exp(-2 * (np.pi * 1.5 * frequency[measured]) ** 2), abs=0.04)
