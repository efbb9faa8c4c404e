"""The mistakes of a first use, each of which must be named or give no verdict."""

import math

import pytest
import torch

import dprime as dp
from dprime.errors import DprimeError

SMOOTH = torch.nn.AvgPool2d(7, 1, 3, count_include_pad=False)


def noisy(contrast=5):
    task = dp.Task(dp.PowerLaw(size=24, sd=0.01), dp.Disc(diameter=3, contrast=contrast))
    return dp.simulate(task, dp.ImagingSystem(sigma_g=5), test_images=2000)


@pytest.mark.parametrize("contrast", [20, 25, 50])
@pytest.mark.parametrize("stop_early", [True, False])
def test_a_lesion_that_is_never_missed_shows_no_equivalence(contrast, stop_early):
    images = noisy(contrast)
    result = dp.evaluate({"noisy": images, "mine": images.restored(SMOOTH)}, stop_early=stop_early)
    assert result.comparisons[0]["verdict"] == "undecided" and "fainter" in result.answer


def test_psnr_stands_beside_the_verdict():
    images = dp.simulate(
        dp.Task(dp.PowerLaw(size=24), dp.Disc(diameter=3)), dp.ImagingSystem(sigma_g=5, hr_noise=False)
    )
    result = dp.evaluate({"noisy": images, "mine": images.restored(lambda x: x + 5)})
    assert result.comparisons[0]["psnr_change"] == pytest.approx(10 * math.log10(25 / 50), abs=0.15)
    assert "PSNR changes by −3." in result.answer


def test_a_model_without_a_range_is_told_what_it_gets():
    assert "state those as its 'range'" in " ".join(noisy().restored(SMOOTH).notes)
    assert "'range'" not in " ".join(noisy().restored(SMOOTH, range=(0, 1)).notes)


@pytest.mark.parametrize(
    ("mistake", "remedy"),
    [
        (lambda images: images.restored(SMOOTH, range=(0, 1), noise_sd=25), "25/255"),
        (lambda images: images.restored(torch.nn.Upsample(scale_factor=2), scale=2), "downsampling=2"),
        (lambda images: images.restored(torch.nn.Conv2d(3, 3, 1)), "set 'channels' to 3"),
        (lambda images: images.restored(torch.nn.Identity), "an instance"),
        (lambda images: dp.evaluate([images, images]), "by name"),
        (lambda images: dp.evaluate({"noisy": images, "mine": SMOOTH}), r"restored\(model\)"),
    ],
)
def test_each_error_names_its_remedy(mistake, remedy):
    with pytest.raises(DprimeError, match=remedy):
        mistake(noisy())
