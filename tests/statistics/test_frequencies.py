import numpy as np
import pytest
import torch

from dprime.statistics.frequencies import Rings, noise_power


@pytest.mark.parametrize("shape", [(8, 8), (9, 12)])
def test_white_noise_has_its_variance_in_every_ring(shape):
    """The sum over all images of one unit pixel is exactly what white noise of variance 1 gives on average."""
    impulses = np.eye(shape[0] * shape[1]).reshape(-1, *shape)
    np.testing.assert_allclose(Rings(shape).power(impulses + 100), 1)
    np.testing.assert_allclose(noise_power(torch.from_numpy(impulses)), 1)
