"""Twins, and what trainings add to an interval, against closed forms and plain counting."""

import numpy as np
import pytest
from scipy import stats

from dprime import roc
from dprime.statistics.delong import placements
from dprime.statistics.spread import Spread, pooled_spread, widened
from dprime.statistics.training import over_trainings, training_jackknife


def test_the_auc_of_twins_counts_only_pairs_of_different_cases():
    absent, present = np.random.default_rng(0).integers(5, size=(2, 30)).astype(float)
    wins = (np.sign(present[:, None] - absent) + 1) / 2
    assert placements(absent, present, twins=True).auc == pytest.approx(wins[~np.eye(30, dtype=bool)].mean())


def test_twins_give_an_unbiased_auc_and_its_smaller_variance():
    scores = np.random.default_rng(0).normal(size=(2000, 40))
    found = [placements(each, each + 0.8, twins=True) for each in scores]
    aucs = np.array([each.auc for each in found])
    assert aucs.mean() == pytest.approx(stats.norm.cdf(0.8 / 2**0.5), abs=0.002)
    assert np.mean([each.variance for each in found]) == pytest.approx(aucs.var(), rel=0.15)
    assert aucs.var() < placements(scores[0], scores[1] + 0.8).variance / 3


def test_the_jackknife_finds_a_shortfall_that_falls_with_the_training_set():
    shortfall, errors = training_jackknife(np.array([0.8 - 0.3 / 10, *[0.8 - 0.3 / 9] * 10]))
    assert shortfall == pytest.approx(0.03) and errors == pytest.approx(0)
    values = np.random.default_rng(0).normal(size=10)
    _, errors = training_jackknife(np.array([values.mean(), *((values.sum() - values) / 9)]))
    assert errors @ errors == pytest.approx(stats.sem(values) ** 2)


def test_a_variance_from_few_trainings_gives_students_interval():
    spread = pooled_spread([[1, 2, 3], [10, 14], [7], [0, np.nan]])
    assert spread == pytest.approx(Spread((2 * 1 + 8) / 3, 3))
    assert widened(5, 5, 5, spread) == pytest.approx(stats.t.interval(0.95, 3, 5, spread.variance**0.5))


def test_trainings_are_averaged_and_their_variance_is_added():
    labels = np.arange(4000) % 2
    noise = np.random.default_rng(0).normal(size=4000)
    trainings = [roc(labels, noise + dprime * labels) for dprime in (0.9, 1.0, 1.1)]
    (found,), aucs = over_trainings([trainings]), [each.auc for each in trainings]
    assert found.auc == pytest.approx(np.mean(aucs))
    assert found.variance == pytest.approx(trainings[1].variance + stats.sem(aucs) ** 2, rel=0.02)
