import math

import numpy as np
import pytest
import torch
from scipy import stats

import dprime as dp
from dprime.errors import DprimeError
from dprime.systems.counts import poisson_counts

SMALL = {"views": 120, "cells": 200, "cell": 4, "pixel": 2.5}  # a coarse scanner, which is quick


def phantom(diameter, ct, size=32, **sizes):
    return dp.simulate(dp.Task(dp.LowContrastPhantom(size=size), dp.Insert(diameter=diameter)), ct, **sizes)


@pytest.mark.parametrize("mean", [0.01, 3, 49, 51, 500, 3e5])
def test_counts_are_poisson_quantiles(mean, generator):
    normal = torch.randn(20_000, generator=generator)
    errors = poisson_counts(torch.full_like(normal, mean), normal).numpy() - stats.poisson.ppf(
        stats.norm.cdf(normal.double()), mean
    )
    assert np.abs(errors).max() <= 1 and np.mean(errors != 0) < (0.003 if mean < 1e4 else 0.04)  # float32 rounds those


def test_water_reads_zero_with_the_noise_that_the_protocol_states(generator):
    images = dp.CT(size=16).image(torch.zeros(250, 16, 16), "lr", generator)
    assert abs(images.mean()) < 0.5
    assert images.std() == pytest.approx(23.9, rel=0.03)


def test_observers_of_fbp_reach_the_independent_dprime_which_goes_as_the_root_of_the_dose():
    sets = {("fbp", dose): phantom(7, dp.CT(dose=dose), test_images=2000) for dose in (25, 6.25)}
    result = dp.evaluate(sets, observers=[dp.LaguerreGaussCHO(width=7 * 512 / 340), "npw"])
    for row in result.detection:
        at_full_dose = row["dprime"] / math.sqrt(row["dose"] / 100)
        assert at_full_dose == pytest.approx(2.97 if row["observer"] == "npw" else 3.51, rel=0.06)


def test_pixels_project_as_the_disc_that_they_show_and_come_back_where_they_were():
    ct = dp.CT(size=96, body=0, centre=(10, -20), **SMALL)
    y, x = torch.meshgrid(*[(torch.arange(96 * 4) - 1.5) / 4 - 48] * 2, indexing="ij")
    disc = torch.nn.functional.avg_pool2d((torch.hypot(y + 8, x - 12) <= 20).float()[None], 4)
    sinogram = ct.project(1000 * disc - 1000)
    # A ray from the source at angle b, turned by g from the central one, passes this far from the disc's centre.
    b, g = -2 * np.pi * np.arange(120)[:, None] / 120, (np.arange(200) - 99.5 - 1.25) * 4 / 1085.6
    distance = 595 * np.sin(g) - (10 * np.sin(b + g) + 10 * np.cos(b + g))
    chords = 2 * np.sqrt((50**2 - distance**2).clip(0))
    assert np.abs(sinogram[0].numpy() / 0.02059 - chords).mean() < ct.pixel / 20
    image = ct.reconstruct(sinogram)[0]
    assert abs(image[30:50, 50:70].mean()) < 1 and (image + 1000 - 1000 * disc[0]).abs().mean() < 15


@pytest.mark.parametrize("size", [80, 81])
def test_a_few_images_come_out_as_they_do_among_many(size):
    ct, objects = dp.CT(size=size, views=24, cells=100, cell=8, pixel=4), 1000 * torch.rand(20, size, size) - 1000
    sinograms = ct.project(objects)
    torch.testing.assert_close(ct.project(objects[:2]), sinograms[:2], atol=1e-3, rtol=0)
    torch.testing.assert_close(ct.reconstruct(sinograms[:2]), ct.reconstruct(sinograms)[:2], atol=0.5, rtol=0)
    few, many = (next(phantom(5, dp.CT(views=20), test_images=count).batches()).images for count in (8, 500))
    torch.testing.assert_close(few[:4], many[:4], atol=0.05, rtol=0)


def test_a_region_is_the_reconstruction_of_the_whole_sinogram(generator):
    ct, objects = dp.CT(size=24, centre=(30, 20)), 100 * torch.rand(2, 24, 24)
    region = ct.image(objects, "lr", generator.manual_seed(2))
    whole = ct.reconstruct(ct.measure(objects, generator.manual_seed(2)))
    assert (region - whole).std() < 0.01 * 23 and abs((region - whole).mean()) < 0.1


def test_a_lesion_goes_in_before_projection_and_twins_share_their_noise():
    task = dp.Task(dp.RandomEllipses(size=32), dp.Disc(diameter=2, contrast=100))
    batch = next(dp.simulate(task, dp.CT(views=200), test_images=16).batches())
    first, second = batch.images.unflatten(0, (2, -1))
    lesions = (second - first) * torch.tensor(1 - 2 * batch.labels[:8])[:, None, None]
    assert (lesions - lesions.mean(0)).std() < 0.2
    assert lesions[0, 16, 17] < 80 and lesions[0, 17, 17] > 10  # the scanner has blurred its five pixels
    assert lesions.mean(0).sum() == pytest.approx(500, rel=0.03)


def test_the_adjoint_identity_holds_for_the_operators_that_a_model_is_given():
    physics = dp.CT(size=20, **SMALL).physics()
    x, y = 100 * torch.randn(2, 1, 20, 20), torch.randn(2, 1, 120, 200)
    forward = (physics.A(x) - physics.A(0 * x)) * y
    assert float(forward.sum()) == pytest.approx(float((x * physics.A_adjoint(y)).sum()), rel=1e-3)


def test_restorers_learn_from_other_objects_than_the_phantom():
    seen = []

    def model(images):
        seen.append(float(images.std()))
        return images

    phantom(10, dp.CT(dose=10_000, **SMALL)).restored(model)
    assert max(seen) > 20


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: dp.Insert(diameter=4), "needs a contrast"),
        (lambda: phantom(5, dp.CT(body=60)), "outside the disc of water"),
        (lambda: phantom(5, dp.CT(cells=200)), "field of view"),
        (lambda: phantom(5, dp.MRI()), "pixel size"),
        (lambda: dp.CT().measure(torch.zeros(1, 64, 64), torch.Generator()), "Set its size"),
        (lambda: dp.CT().reconstruct(torch.zeros(1, 900, 580)), "580 views"),
        (lambda: dp.CT(dose=0), "dose"),
        (lambda: dp.simulate(dp.Task(dp.PowerLaw(), dp.Disc(diameter=3), anywhere=True), dp.CT()), "known place"),
    ],
)
def test_impossible_scans_are_refused(make, words):
    with pytest.raises(DprimeError, match=words):
        make()
