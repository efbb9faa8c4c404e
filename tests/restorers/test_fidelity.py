import pytest
import torch
from skimage import metrics

from dprime import clustered_lumpy, gaussian_blur, mse, psnr, ssim
from dprime.errors import DprimeError


@pytest.mark.parametrize("noise", [0.001, 0.35, 20])
def test_measures_match_scikit_image(noise, generator):
    reference = clustered_lumpy(3, seed=0)[:, :, :100]
    images = gaussian_blur(reference, sd=1.5) + noise * torch.randn(reference.shape, generator=generator)
    pairs = list(zip(reference.double().numpy(), images.double().numpy(), strict=True))
    wang = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False}
    assert mse(images, reference).tolist() == pytest.approx(
        [metrics.mean_squared_error(*pair) for pair in pairs], rel=1e-5
    )
    assert psnr(images, reference, data_range=128).tolist() == pytest.approx(
        [metrics.peak_signal_noise_ratio(*pair, data_range=128) for pair in pairs], abs=1e-4
    )
    assert ssim(images, reference, data_range=128).tolist() == pytest.approx(
        [metrics.structural_similarity(*pair, data_range=128, **wang) for pair in pairs], abs=1e-6
    )


@pytest.mark.parametrize("shape", [(11, 11), (129, 700), (301, 650)])
def test_ssim_in_strips_matches_scikit_image(shape, generator):
    first, second = torch.rand(2, *shape, generator=generator) * torch.linspace(0, 1, shape[0])[:, None]
    expected = metrics.structural_similarity(
        first.double().numpy(),
        second.double().numpy(),
        data_range=1,
        gaussian_weights=True,
        use_sample_covariance=False,
    )
    assert ssim(first, second, data_range=1).item() == pytest.approx(expected, abs=1e-5)


def test_images_that_would_broadcast_or_wrap_are_refused():
    with pytest.raises(DprimeError, match="shape"):
        mse(torch.ones(2, 16, 16), torch.ones(1, 16, 16))
    with pytest.raises(DprimeError, match="floating-point"):
        mse(*torch.ones(2, 1, 16, 16, dtype=torch.uint8))
