import numpy as np
import pytest
import torch
from scipy import ndimage, stats
from skimage import transform

from dprime import ImagingSystem, add_noise, gaussian_blur


@pytest.mark.parametrize(("sd", "shape"), [(1.5, (128, 128)), (0.6, (9, 20)), (7.0, (12, 5)), (9.0, (301, 170))])
def test_blur_matches_scipy(sd, shape, generator):
    images = 100 * torch.rand(3, *shape, generator=generator)
    expected = ndimage.gaussian_filter(images.double().numpy(), (0, sd, sd), mode="nearest")
    np.testing.assert_allclose(gaussian_blur(images, sd=sd), expected, atol=5e-5)


def test_down_and_upsampling_match_scikit_image(generator):
    objects = 100 * torch.rand(1, 32, 32, generator=generator)
    system = ImagingSystem(blur_sd=1.5, downsampling=2, sigma_p=0, sigma_g=0)
    small = transform.downscale_local_mean(ndimage.gaussian_filter(objects[0].numpy(), 1.5, mode="nearest"), 2)
    np.testing.assert_allclose(
        system.low_resolution(objects, generator)[0], transform.resize(small, (32, 32), order=1, mode="edge"), atol=1e-4
    )


@pytest.mark.parametrize("poisson", [False, True])
@pytest.mark.parametrize(("sigma_p", "sigma_g"), [(0.3, 0.35), (1e-4, 1e-3)])
def test_noise_has_its_mean_and_variance(poisson, sigma_p, sigma_g, generator):
    levels = torch.tensor([1.0, 60.0], dtype=torch.float64)
    images = levels.float()[:, None].expand(2, 200_000)
    noise = add_noise(images, generator, sigma_p=sigma_p, sigma_g=sigma_g, poisson=poisson).double() - images
    variance = sigma_p**2 * levels + sigma_g**2
    np.testing.assert_allclose(noise.var(1), variance, rtol=0.015)
    assert (noise.mean(1).abs() < 4 * (variance / 200_000).sqrt()).all()


def test_poisson_noise_is_counts(generator):
    counts = add_noise(torch.full((100_000,), 0.5), generator, sigma_p=0.5, sigma_g=0, poisson=True) / 0.25
    np.testing.assert_allclose(
        torch.bincount(counts.round().long())[:5] / 100_000, stats.poisson.pmf(range(5), 2), atol=0.005
    )


@pytest.mark.parametrize("poisson", [False, True])
def test_twins_share_their_noise(poisson, generator):
    twins = torch.full((2, 1000), 50.0)
    twins[1, :10] += 1
    noisy = add_noise(twins, generator, sigma_p=0.013, sigma_g=0.35, poisson=poisson, twins=True)
    assert torch.equal(noisy[0, 10:], noisy[1, 10:])
    assert noisy[0].std() > 0.3
    np.testing.assert_allclose(noisy[1, :10] - noisy[0, :10], 1, atol=0.06)
