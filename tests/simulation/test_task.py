import pytest
import torch
from in_process import version_of

from dprime import SRCNN, clustered_lumpy, mse, psnr, restore, ssim
from dprime.core.chunks import SPLITS
from dprime.core.geometry import central
from dprime.core.streams import stream_seed
from dprime.core.task import Objects

SMALL = {"background": {"size": 48, "clusters": 20}}


def measured(task, split="test", chunk=0):
    objects = task.objects(split, chunk)
    return [task.measure(objects, resolution, split, chunk, size=task.size) for resolution in ("lr", "hr")]


def test_rayleigh_lr_error_matches_an_independent_implementation(make_task):
    assert mse(*measured(make_task())).mean() == pytest.approx(0.371, rel=0.03)


def test_calcification_lr_images_match_the_papers_table_2(make_task):
    lr, hr = measured(make_task("observer_capacity"))
    assert mse(lr, hr).mean() == pytest.approx(0.1580, rel=0.05)
    assert psnr(lr, hr, data_range=128).mean() == pytest.approx(50.19, abs=0.3)
    assert ssim(lr, hr, data_range=128).mean() == pytest.approx(0.9942, abs=0.002)


@pytest.mark.parametrize(
    ("study", "resolution", "size", "pixels"),
    [
        ("network_depth", "hr", 32, [65.13013, 59.10348, 60.915604]),
        ("network_depth", "lr", 32, [65.64213, 59.596874, 61.61907]),
        ("observer_capacity", "lr", 128, [31.133146, 24.170364, 28.27379]),
    ],
)
def test_the_test_images_are_those_that_version_0_1_stored(make_task, study, resolution, size, pixels):
    """Readers' answers join the results only while that holds, and a new torch could draw other numbers."""
    task = make_task(study)
    first, second = (
        task.measure(task.objects("test", chunk), resolution, "test", chunk, size=size)[:, 5, 7] for chunk in (0, 1)
    )
    assert [first[0], first[1], second[-1]] == pytest.approx(pixels, abs=0.001)


def test_no_two_splits_or_chunks_share_a_stream_even_in_32_bits():
    seeds = [stream_seed(0, "background", split, chunk) % 2**32 for split in SPLITS for chunk in range(40_000)]
    assert len(set(seeds)) == len(seeds)
    by_split = [
        {stream_seed(seed, f"p{purpose}", split) % 2**32 for seed in range(300) for purpose in range(300)}
        for split in SPLITS
    ]
    assert len(set.union(*by_split)) == sum(map(len, by_split))  # plain hashes would collide about six times


def test_splits_repeats_and_versions_share_no_background_and_no_noise(make_task):
    task, again = make_task(**SMALL), make_task(repeat=1, **SMALL)
    sets = [(task, split, chunk) for split in SPLITS for chunk in (0, 1)] + [(again, "train", 0)]
    backgrounds = torch.cat([each.objects(split, chunk).images for each, split, chunk in sets]).flatten(1)
    # Two cases on one background would differ by their signals alone.
    assert torch.pdist(backgrounds).min() > 10 * torch.dist(*task.task.signal.images(48))
    flat = Objects.of(torch.full((250, 48, 48), 50.0))
    noise = [
        each.measure(flat, version, split, chunk, size=48) for each, split, chunk in sets for version in ("hr", "lr")
    ]
    noise.append(task.measure(flat, "lr", "train", 0, size=48, draw=1))
    correlation = torch.corrcoef(torch.cat(noise).flatten(1))
    assert correlation.fill_diagonal_(0).abs().max() < 7 / 48  # seven standard errors
    assert torch.equal(task.objects("test", 0).images, again.objects("test", 0).images)


def test_the_python_interface_gives_the_workflows_backgrounds(make_task):
    assert torch.equal(
        make_task(**SMALL).backgrounds("test", 0, 4), clustered_lumpy(4, seed=0, split="test", size=48, clusters=20)
    )


@pytest.mark.parametrize("split", ["train", "test"])
@pytest.mark.parametrize("downsampling", [1, 2, 3])
@pytest.mark.parametrize("crop", [9, 16, 40, 48])
def test_restoring_a_window_equals_cropping_the_restored_image(make_task, split, downsampling, crop):
    task = make_task(**SMALL, tasks={"rayleigh": {"degradation": {"downsampling": downsampling}}})
    network = SRCNN(filters=2)
    torch.nn.init.normal_(network.rest[-1].weight, std=0.1)
    whole = restore(network, version_of(task, "lr", 48).batch(split, 0, 4).images)
    window = version_of(task, "lr", crop, network).batch(split, 0, 4).images
    torch.testing.assert_close(window, central(whole, crop), atol=1e-4, rtol=0)


def test_twins_differ_by_the_signals_alone(make_task):
    task = make_task(**SMALL)
    absent, present = next(version_of(task, "hr", 16, twins=20).twins())
    pair, line = central(task.task.signal.images(48), 16)
    torch.testing.assert_close(present - absent, (line - pair).expand(20, -1, -1), atol=2e-3, rtol=0)
