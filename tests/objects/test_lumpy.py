import numpy as np
import pytest
import torch

from dprime import clustered_lumpy
from dprime.errors import DprimeError
from dprime.objects.harmonics import harmonic_sum
from dprime.objects.lumpy import ClusteredLumpy


def direct_sum(model, blobs, image):
    """The papers' formula as they write it, in float64."""
    total = np.zeros((model.size, model.size))
    rows, columns = np.mgrid[: model.size, : model.size]
    _, *place = blobs.select(blobs.image == image)
    for y, x, angle in zip(*(field.double().numpy() for field in place), strict=True):
        turn = np.arctan2(rows - y, columns - x) - angle
        radius = (
            model.long_axis
            * model.short_axis
            / np.hypot(model.short_axis * np.cos(turn), model.long_axis * np.sin(turn))
        )
        total += np.exp(-model.alpha * np.hypot(rows - y, columns - x) ** model.beta / radius)
    return total


@pytest.mark.parametrize(
    ("settings", "is_fast"),
    [
        ({}, True),
        ({"size": 51, "clusters": 40, "cluster_sd": 30}, True),  # an odd size, and many blobs far outside
        ({"size": 64, "clusters": 40, "long_axis": 10}, True),  # needs more harmonics
        ({"size": 32, "clusters": 10, "long_axis": 20, "short_axis": 1}, False),
        ({"size": 32, "clusters": 5, "beta": 1.5, "convention": "kupinski"}, True),
    ],
)
def test_images_match_a_direct_sum_of_the_same_blobs(settings, is_fast, generator):
    model = ClusteredLumpy(**settings)
    blobs = model.draw_blobs(3, generator)
    error = model.render(blobs, 3)[2].numpy() - direct_sum(model, blobs, 2)
    assert np.sqrt(np.mean(error**2)) < 0.01
    assert (harmonic_sum(model.shape, model.size, torch.device("cpu")) is not None) == is_fast


def test_statistics_match_an_independent_implementation():
    images = clustered_lumpy(6000, seed=0)  # the SD of the means then has a standard error of 0.9%
    assert images.shape == (6000, 128, 128) and images.dtype == torch.float32
    assert images.mean() == pytest.approx(47.9, rel=0.02)
    assert images[:, 32:96, 32:96].mean() == pytest.approx(59.2, rel=0.02)
    assert images.mean((1, 2)).std() == pytest.approx(4.09, rel=0.02)
    assert images.std((1, 2)).mean() == pytest.approx(10.7, rel=0.02)


def test_kupinskis_convention_has_its_mean_and_one_angle_a_cluster(generator):
    model = ClusteredLumpy(convention="kupinski")
    blobs = model.draw_blobs(400, generator)
    y, x = torch.rand(2, len(blobs.x), generator=generator).mul(128).floor()  # one random pixel for each blob
    assert model.shape(y - blobs.y, x - blobs.x, blobs.angle).sum() / 400 == pytest.approx(66.3, rel=0.02)
    assert len(blobs.angle) / len(blobs.angle.unique_consecutive()) == pytest.approx(20, rel=0.02)
    assert (blobs.x != blobs.x.round()).float().mean() > 0.99


def test_a_seed_gives_the_same_images_at_any_count():
    few, many = clustered_lumpy(3, seed=5, size=32), clustered_lumpy(260, seed=5, size=32)
    assert torch.equal(few, many[:3])
    assert not torch.allclose(few, clustered_lumpy(3, seed=6, size=32))
    assert not torch.allclose(many[:10], many[250:])


def test_images_without_blobs_are_zero():
    images = clustered_lumpy(40, seed=0, size=32, clusters=0.5)
    assert 10 < (images.abs().amax((1, 2)) == 0).sum() < 38  # exp(-0.5) of them, on average
    assert clustered_lumpy(0, seed=0).shape == (0, 128, 128)


@pytest.mark.parametrize("settings", [{"clusters": -1}, {"alpha": float("nan")}, {"convention": "other"}])
def test_impossible_models_are_refused_by_name(settings):
    with pytest.raises(DprimeError, match=next(iter(settings))):
        clustered_lumpy(1, seed=0, **settings)
