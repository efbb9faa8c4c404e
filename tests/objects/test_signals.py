import math

import numpy as np
import pytest
import torch
from scipy import io, ndimage, spatial
from skimage import feature

from dprime import CalcificationSignal, RayleighSignal
from dprime.errors import DprimeError
from dprime.objects.calcifications import rotated_crop
from dprime.objects.clusters import generated_clusters, read_clusters


@pytest.mark.parametrize("length", [5, 6, 7, 8, 9])
def test_rayleigh_signals_are_centred_and_have_the_right_spread(length):
    x = torch.arange(128.0) - 64
    spreads = ((length - 2) / 2) ** 2, (length**2 - 1) / 12  # of two points, and of evenly spaced ones
    for signal, spread in zip(RayleighSignal(length=length).images(128), spreads, strict=True):
        across, down = signal.sum(0) / signal.sum(), signal.sum(1) / signal.sum()
        assert signal.max() == 1
        assert [across @ x, down @ x] == pytest.approx([0, 0], abs=1e-5)
        assert [across @ x**2, down @ x**2] == pytest.approx([spread + 1.375**2, 1.375**2], rel=1e-4)


def test_rotation_matches_scipy():
    pictures = generated_clusters()[:3]
    turned = rotated_crop(torch.from_numpy(pictures), torch.tensor([0.0, 0.7, 4.0]), 128)
    for picture, angle, ours in zip(pictures, (0, 0.7, 4), turned, strict=True):
        theirs = ndimage.rotate(picture, math.degrees(angle), reshape=False, order=1)[36:-36, 36:-36]
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_calcifications_multiply_the_background_of_class_1_alone(generator, tmp_path):
    io.savemat(tmp_path / "MaskMC.mat", {"MaskMC": np.full((200, 200, 2), 255, np.float32)})
    backgrounds = 10 + 90 * torch.rand(400, 16, 16, generator=generator)
    objects = CalcificationSignal(file=str(tmp_path / "MaskMC.mat")).insert(
        backgrounds, torch.arange(400) % 2, generator
    )
    contrast = (objects / backgrounds - 1).flatten(1)
    assert torch.equal(objects[0::2], backgrounds[0::2])
    assert contrast[1::2].std(1).max() < 1e-6
    assert [contrast[1::2].min(), contrast[1::2].max()] == pytest.approx([0.05, 0.06], abs=3e-4)


def test_generated_clusters_measure_like_the_real_ones():
    counts, diameters, peaks, gaps = [], [], [], []
    clusters = generated_clusters()
    for picture in clusters:
        centres = feature.peak_local_max(picture, min_distance=4, exclude_border=False)
        counts.append(len(centres))
        gaps += list(spatial.KDTree(centres).query(centres, 2)[0][:, 1])
        for centre in map(tuple, centres):
            regions, _ = ndimage.label(picture >= picture[centre] / 2)
            diameters.append(2 * np.sqrt((regions == regions[centre]).sum() / np.pi))
            peaks.append(picture[centre])
    assert clusters.shape == (11, 200, 200)
    assert np.quantile(counts, [0, 0.5, 1]) == pytest.approx([7, 14, 38], rel=0.1)
    for values, real in ((diameters, [2.5, 3.9, 7.3]), (peaks, [0.42, 0.82, 1]), (gaps, [10, 17, 33])):
        assert np.quantile(values, [0.1, 0.5, 0.9]) == pytest.approx(real, rel=0.15)
    norms = np.linalg.norm(clusters, axis=(1, 2))
    assert [norms.min(), norms.max()] == pytest.approx([8, 21], rel=0.2)


def test_real_clusters_are_read_in_their_order_and_scaled(tmp_path):
    masks = np.zeros((200, 200, 11), np.float32)
    masks[10, 20, 3] = 255
    io.savemat(tmp_path / "real.mat", {"MaskMC": masks})
    clusters = read_clusters(str(tmp_path / "real.mat"))
    assert clusters.shape == (11, 200, 200) and clusters[3, 10, 20] == clusters.sum() == 1


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"other": np.ones((4, 4))}, "no variable MaskMC"),
        ({"MaskMC": np.ones((4, 4, 2))}, "0 to 255"),
        ({"MaskMC": np.ones((2, 4, 4))}, "shape"),
        (None, "cannot be read"),
    ],
)
def test_a_wrong_file_of_clusters_is_named(variables, message, tmp_path):
    path = tmp_path / "wrong.mat"
    io.savemat(path, variables) if variables else path.write_text("not a MAT file")
    with pytest.raises(DprimeError, match=message):
        read_clusters(str(path))
