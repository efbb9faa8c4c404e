import math

import pytest
import torch
from scipy import stats

from dprime import Moments, ResNetObserver, hotelling_template
from dprime.core.streams import initial_weights, stream
from dprime.observers.resnet_training import flipped, train_network_observer
from dprime.observers.scoring import LinearObserver, alternating_roc, score_cases, validation_summary
from dprime.training.preconditioning import SplitLocalMean

SIZE = 16
X = torch.arange(SIZE) - SIZE // 2
BUMP = torch.exp(-(X**2 + X[:, None] ** 2) / 4.5)
BUMP /= BUMP.norm()
TRAINING = {
    **{"images": 20_000, "batch": 125, "steps": 800, "learning_rate": 0.005, "cosine_decay": True},
    **{"validate_every": 200, "patience": 4, "redraw_noise": True, "flips": False},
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


def trained(amplitudes, start=None, **settings):
    with initial_weights(0, "test"):
        observer = ResNetObserver(size=SIZE, blocks=2, filters=8, head="dense", mixed_precision=True)
    if start:
        observer.start_from(start.templates, start.midpoint)
    validation = [cases(amplitudes, "validation", 0, 4000)]
    train_network_observer(
        observer, lambda *place: cases(amplitudes, "train", *place), lambda: validation, TRAINING | settings, seed=0
    )
    return observer


def aucs(amplitudes, *observers):
    return [alternating_roc(scores).auc for scores in score_cases(observers, [cases(amplitudes, "test", 0, 40_000)])]


def test_it_reaches_the_ideal_observer_for_a_known_signal_in_white_noise():
    (auc,) = aucs([1.5], trained([1.5]))
    assert auc == pytest.approx(stats.norm.cdf(1.5 / math.sqrt(2)), abs=0.008)


def test_it_beats_the_hotelling_observer_where_the_optimum_is_not_linear():
    # The signal is bright or dark, so the ideal observer responds to either sign, and no linear one can.
    amplitudes = [2.5, 2.5, -2.5]
    images = cases(amplitudes, "train", 0, 40_000)
    absent, present = Moments(SIZE**2).add(images[0::2]), Moments(SIZE**2).add(images[1::2])
    template = hotelling_template((absent.covariance + present.covariance) / 2, present.mean - absent.mean)
    hotelling = LinearObserver(template, (absent.mean + present.mean) / 2)

    def ideal(images):
        return torch.logsumexp(((images - 50) * BUMP).sum((1, 2))[:, None] * torch.tensor(amplitudes), 1)

    network, linear, best = aucs(amplitudes, trained(amplitudes, hotelling), hotelling, ideal)
    assert network > linear + 0.2
    assert network == pytest.approx(best, abs=0.008)


def test_it_starts_as_its_linear_observer():
    observer, images = ResNetObserver(size=SIZE, blocks=1, head="dense"), cases([1.0], "test", 0, 10)
    linear = LinearObserver(BUMP.flatten().double(), torch.full((SIZE**2,), 50.0).double())
    observer.start_from(linear.templates, linear.midpoint)
    torch.testing.assert_close(observer(images), linear(images).float())


def test_an_observer_with_nothing_to_find_is_marked_as_not_learned():
    for amplitude, learned in ((0.0, False), (1.5, True)):
        (scores,) = score_cases(
            [trained([amplitude], steps=100, validate_every=50)], [cases([amplitude], "validation", 0, 4000)]
        )
        assert validation_summary(scores)["learned"] == learned


def test_preconditioning_loses_nothing():
    layer, images = SplitLocalMean(), cases([1.0], "test", 0, 10)
    layer.calibrate(images)
    torch.testing.assert_close((layer(images).permute(0, 2, 3, 1) * layer.scale + layer.offset).sum(-1), images)


def test_four_epochs_show_each_image_in_all_four_flips():
    images = torch.arange(8 * 4.0).view(8, 2, 2)
    corners = torch.stack([flipped(images, epoch)[:, 0, 0] for epoch in range(3, 7)], 1)
    assert torch.equal(corners.sort().values, images.flatten(1))
