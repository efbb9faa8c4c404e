from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from dprime.statistics.cross_validation import cross_validate, deal, hotelling


@pytest.mark.parametrize("seed", range(20))
def test_a_deal_keeps_groups_whole_and_gives_every_pile_both_classes(seed):
    random = np.random.default_rng(seed)
    groups = np.r_[np.arange(5), np.arange(5) + random.integers(6), random.integers(30, size=random.integers(60))]
    groups = np.unique(groups, return_inverse=True)[1]
    labels = np.r_[[0] * 5, [1] * 5, random.integers(2, size=len(groups) - 10)]
    piles = deal(groups, labels, 5, random)
    assert len({*zip(groups, piles, strict=True)}) == groups.max() + 1
    assert len({*zip(labels, piles, strict=True)}) == 10


def test_weights_come_from_the_flagged_blocks_alone():
    random = np.random.default_rng(0)
    outputs, labels, blocks = random.normal(size=(60, 4)), np.arange(60) % 2, np.arange(60) // 10
    absent, present = outputs[20:][0::2], outputs[20:][1::2]
    expected = np.linalg.solve(19 * (np.cov(absent.T) + np.cov(present.T)), present.mean(0) - absent.mean(0))
    found = hotelling(outputs, labels, blocks, None)(np.array([[0.0, 0, 1, 1, 1, 1]]))
    np.testing.assert_allclose(found[0], expected, rtol=1e-9)


def test_the_variance_is_that_between_studies_only_with_trainings_share():
    random, labels, blocks = np.random.default_rng(0), np.repeat([0, 1], 200), np.arange(400) % 20
    found = []
    for _ in range(150):
        outputs = random.normal(size=(400, 10)) + 0.07 * labels[:, None]
        outputs -= outputs.mean(0)
        found.append(cross_validate(outputs, labels, blocks, hotelling(outputs, labels, blocks, None), random)[0])
    spread = np.var([each.auc for each in found])
    of_tests = np.mean([replace(each, blocks=None).variance for each in found])
    assert (
        of_tests < 0.7 * spread < spread < np.mean([each.variance for each in found]) < 2 * spread
    )  # a jackknife errs high
    trained = 0.049 / np.sqrt(0.049 + 10 * 2 / 160)  # d' with a mean difference from 160 cases a class
    assert np.mean([each.auc for each in found]) == pytest.approx(stats.norm.cdf(trained / 2**0.5), abs=0.01)


def test_a_true_signal_gives_way_as_rarely_as_the_test_says(monkeypatch):
    monkeypatch.setattr("dprime.statistics.cross_validation.RESHAPED", 0.1)
    random, labels, signal = np.random.default_rng(0), np.repeat([0, 1], 8), np.array([1.0, 2, 0, -1])
    mixing, blocks, gave_way = random.normal(size=(4, 4)), np.zeros(16, int), []
    for _ in range(3000):
        outputs = random.normal(size=(16, 4)) @ mixing + 3 * labels[:, None] * signal
        known, learned = (hotelling(outputs, labels, blocks, each)(np.ones((1, 1))) for each in (signal, None))
        gave_way.append(np.allclose(known, learned))
    assert np.mean(gave_way) == pytest.approx(0.1, abs=0.015)
