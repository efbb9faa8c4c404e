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


def test_images_that_would_broadcast_or_wrap_are_refused():
    with pytest.raises(DprimeError, match="shape"):
        mse(torch.ones(2, 16, 16), torch.ones(1, 16, 16))
    with pytest.raises(DprimeError, match="floating-point"):
        mse(*torch.ones(2, 1, 16, 16, dtype=torch.uint8))
