import math

import numpy as np
import pytest
import torch
from scipy import stats

from dprime import (
    Moments,
    RegularisedHotelling,
    channelised_template,
    gabor_channels,
    gaussian_blur,
    hotelling_template,
    regularised_templates,
    roc,
)
from dprime.observers.hotelling import SecondOrder
from dprime.observers.moments import add_upper_blocks

SIZE = 16


@pytest.fixture
def gaussian_task(generator):
    """Blurred white noise plus white noise, whose covariance is known, and a small signal."""
    blur = gaussian_blur(torch.eye(SIZE**2, dtype=torch.float64).view(-1, SIZE, SIZE), sd=1.5).flatten(1)
    signal = 0.5 * gabor_channels(SIZE, frequencies=[0.2], orientations=1)[0].flatten()

    def draw(count):
        rough, white = torch.randn(2, count, SIZE**2, dtype=torch.float64, generator=generator)
        return 50 + 10 * rough @ blur + 0.5 * white

    return 100 * blur.T @ blur + 0.25 * torch.eye(SIZE**2), signal, draw


@pytest.mark.parametrize("observer", ["hotelling", "rho", "cho"])
def test_trained_observers_reach_the_closed_form_dprime(gaussian_task, observer):
    covariance, signal, draw = gaussian_task
    estimate = Moments(SIZE**2).add(draw(40_000)).covariance
    basis = torch.eye(SIZE**2, dtype=torch.float64)
    if observer == "hotelling":
        template = hotelling_template(estimate, signal)
    elif observer == "rho":
        template = regularised_templates(estimate, signal, thresholds=[1e-6])[0]
    else:
        basis = gabor_channels(SIZE, frequencies=[0.1, 0.3], orientations=3).flatten(1)
        template = channelised_template(estimate, signal, channels=basis)
    seen = (basis @ signal).numpy()
    expected = math.sqrt(seen @ np.linalg.solve((basis @ covariance @ basis.T).numpy(), seen))
    result = roc(np.repeat([0, 1], 40_000), torch.cat([draw(40_000), draw(40_000) + signal]) @ template)
    assert 0.3 < expected < 2
    assert result.dprime == pytest.approx(expected, abs=0.025)  # three standard errors
    assert result.auc == pytest.approx(stats.norm.cdf(expected / math.sqrt(2)), abs=0.007)


def test_the_sweep_equals_truncated_svds(gaussian_task):
    covariance, signal, _ = gaussian_task
    sweep = RegularisedHotelling(smallest_lambda=1e-4, largest_lambda=1e-1, lambdas_per_decade=1).templates(
        SecondOrder(covariance, signal), None
    )
    assert sweep.lambdas == [1e-1, 1e-2, 1e-3, 1e-4]
    for threshold, template in zip(sweep.lambdas, sweep.weights, strict=True):
        np.testing.assert_allclose(
            template, np.linalg.pinv(covariance.numpy(), rcond=threshold) @ signal.numpy(), atol=1e-10
        )
    np.testing.assert_allclose(sweep.spectrum, np.linalg.svd(covariance.numpy(), compute_uv=False))


def test_repeated_channels_change_nothing(gaussian_task):
    covariance, signal, _ = gaussian_task
    channels = gabor_channels(SIZE, frequencies=[0.2], orientations=3)
    torch.testing.assert_close(
        *(channelised_template(covariance, signal, channels=each) for each in (channels, channels.repeat(2, 1, 1)))
    )


def test_a_gabor_channel_passes_one_octave_about_its_frequency():
    channels = gabor_channels(256, frequencies=[3 / 32])
    gain = torch.fft.rfft2(channels[0]).abs()[0]
    assert gain.argmax() == 24  # 3/32 of 256
    assert (gain[[16, 32]] / gain[24]).tolist() == pytest.approx([0.5, 0.5], abs=1e-3)
    row, column = divmod(int(torch.fft.rfft2(channels[2]).abs().argmax()), 129)
    assert math.atan2(row, column) == pytest.approx(2 * math.pi / 5, abs=0.03)
    assert channels[1].sum() == pytest.approx(0, abs=1e-9)  # the odd phase


@pytest.mark.parametrize("seed", range(5))
def test_merged_moments_equal_one_pass_moments(seed):
    random = np.random.default_rng(seed)
    size = int(random.choice([3, 600]))
    vectors = (50 + 1e-3 * random.normal(size=(8000, size))).astype(np.float32)  # raw sums would cancel
    parts = [torch.from_numpy(part) for part in np.split(vectors, np.sort([0, 1, *random.integers(8000, size=5)]))]
    merged, streamed = Moments(size), Moments(size)
    for part in parts:
        merged.merge(Moments(size).add(part))
        streamed.add(part)
    for moments in (merged, streamed):
        assert moments.count == 8000
        np.testing.assert_allclose(moments.mean, vectors.astype(float).mean(0), rtol=1e-14)
        np.testing.assert_allclose(moments.covariance, np.cov(vectors.astype(float).T), rtol=0, atol=1e-16)


def test_the_blocks_that_a_gpu_adds_hold_the_upper_triangle(generator):
    rows, scatter = torch.randn(5, 1100, generator=generator).double(), torch.ones(1100, 1100).double()
    add_upper_blocks(scatter, rows)
    assert torch.allclose(scatter.triu(), (1 + rows.T @ rows).triu())
