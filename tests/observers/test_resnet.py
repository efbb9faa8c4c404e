import math

import pytest
import torch
from scipy import stats

from dprime import Hotelling, ImageSet, ResNet, ResNetObserver, roc
from dprime.core.image_set import ImageBatch
from dprime.core.streams import stream
from dprime.observers.resnet_training import flipped
from dprime.statistics.summary import roc_of
from dprime.training.preconditioning import SplitLocalMean

SIZE = 16
X = torch.arange(SIZE) - SIZE // 2
BUMP = torch.exp(-(X**2 + X[:, None] ** 2) / 4.5)
BUMP /= BUMP.norm()
TRAINING = {
    **{"images": 20_000, "batch": 125, "steps": 800, "learning_rate": 0.005, "cosine_decay": True},
    **{"validate_every": 200, "patience": 4, "redraw_noise": True, "flips": False, "validation_images": 4000},
}


def cases(amplitudes, split, chunk, count, draw=0):
    """White noise, and in class 1 the bump, at an amplitude drawn from `amplitudes`."""
    generator = stream(0, f"test/{draw}", split, chunk)
    amplitude = torch.tensor(amplitudes)[torch.randint(len(amplitudes), (count,), generator=generator)]
    return (
        50
        + torch.randn(count, SIZE, SIZE, generator=generator)
        + (amplitude * (torch.arange(count) % 2))[:, None, None] * BUMP
    )


class Bumps(ImageSet):
    restored = crop = None

    def __init__(self, *amplitudes):
        self.amplitudes = amplitudes

    def count(self, split):
        return 4000 if split == "validation" else 40_000

    def batch(self, split, chunk, count=250, *, draw=0):
        return ImageBatch(cases(self.amplitudes, split, chunk, count, draw), torch.arange(count).numpy() % 2)


def trained(images, start=None, **settings):
    return ResNet(blocks=2, filters=8, mixed_precision=True, start=start, training=TRAINING | settings).fit(images)


def test_it_reaches_the_ideal_observer_for_a_known_signal_in_white_noise():
    auc = roc_of(trained(Bumps(1.5)).score(Bumps(1.5))).auc
    assert auc == pytest.approx(stats.norm.cdf(1.5 / math.sqrt(2)), abs=0.008)


def test_it_beats_the_hotelling_observer_where_the_optimum_is_not_linear():
    # The signal is bright or dark, so the ideal observer responds to either sign, and no linear one can.
    images = Bumps(2.5, 2.5, -2.5)
    hotelling = Hotelling().fit(images)
    network, linear = (roc_of(each.score(images)).auc for each in (trained(images, hotelling), hotelling))
    matches = torch.cat([((batch.images - 50) * BUMP).sum((1, 2)) for batch in images.batches()])
    ideal = roc(torch.arange(40_000) % 2, torch.logsumexp(matches[:, None] * torch.tensor(images.amplitudes), 1))
    assert network > linear + 0.2
    assert network == pytest.approx(ideal.auc, abs=0.008)


def test_it_starts_as_its_linear_observer():
    observer, images = ResNetObserver(size=SIZE, blocks=1, head="dense"), cases([1.0], "test", 0, 10)
    observer.start_from(BUMP.flatten().double(), torch.full((SIZE**2,), 50.0).double())
    torch.testing.assert_close(observer(images), ((images - 50) * BUMP).sum((1, 2)))


def test_an_observer_with_nothing_to_find_is_marked_as_not_learned():
    for amplitude, learned in ((0.0, False), (1.5, True)):
        assert trained(Bumps(amplitude), steps=100, validate_every=50).record["learned"] == learned


def test_preconditioning_loses_nothing():
    layer, images = SplitLocalMean(), cases([1.0], "test", 0, 10)
    layer.calibrate(images)
    torch.testing.assert_close((layer(images).permute(0, 2, 3, 1) * layer.scale + layer.offset).sum(-1), images)


def test_four_epochs_show_each_image_in_all_four_flips():
    images = torch.arange(8 * 4.0).view(8, 2, 2)
    corners = torch.stack([flipped(images, epoch)[:, 0, 0] for epoch in range(3, 7)], 1)
    assert torch.equal(corners.sort().values, images.flatten(1))
