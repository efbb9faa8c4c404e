import numpy as np
import pytest
import torch
from scipy import ndimage

from dprime.objects.regions import Regions
from dprime.objects.search_cases import cut, paste


@pytest.mark.parametrize("seed", range(10))
def test_regions_erode_cut_and_sample_like_their_masks(seed, generator):
    random = np.random.default_rng(seed)
    y, x = np.mgrid[:40, :50]
    mask = (
        np.hypot(
            (y - random.uniform(12, 28)) / random.uniform(10, 25), (x - random.uniform(5, 40)) / random.uniform(12, 30)
        )
        < 1
    )
    margin = int(random.integers(0, 5))
    regions = Regions.spanning(torch.from_numpy(mask)[None]).eroded(margin)
    eroded = ndimage.binary_erosion(mask, np.ones((2 * margin + 1,) * 2))
    np.testing.assert_array_equal(regions.mask("cpu")[0], eroded)

    rows, columns = regions.sample(generator, torch.zeros(20_000, dtype=int)).T.numpy()
    np.testing.assert_array_equal(np.bincount(rows * 50 + columns, minlength=2000).reshape(40, 50) > 0, eroded)

    top, left = random.integers(-10, 30, 2)
    patch = regions.cut(torch.tensor([0]), torch.tensor([[top, left]]), 20, 3).mask("cpu")[0]
    np.testing.assert_array_equal(patch, np.pad(np.pad(eroded, 30)[top + 33 : top + 47, left + 33 : left + 47], 3))


@pytest.mark.parametrize("periodic", [False, True])
def test_a_stamp_at_a_corner_wraps_or_is_cut_off(periodic):
    images, stamp, zero = torch.zeros(2, 6, 8), torch.arange(1.0, 16).view(1, 3, 5), torch.zeros(1, 2, dtype=int)
    paste(images, torch.tensor([1]), stamp, zero, periodic=periodic)
    assert not images[0].any() and images[1].sum() == (stamp.sum() if periodic else stamp[0, 1:, 2:].sum())
    if periodic:
        assert torch.equal(cut(images, torch.tensor([1]), torch.tensor([[-1, -2]]), 5, periodic=True)[:, :3], stamp)
    else:
        patch = cut(images, torch.tensor([1]), torch.tensor([[-7, -2]]), 16, periodic=False)[0]
        np.testing.assert_array_equal(patch, np.pad(images[1], ((7, 3), (2, 6)), "symmetric"))
