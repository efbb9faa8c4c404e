import math

import numpy as np
import pytest
from scipy.stats import norm

import dprime as dp
from dprime.statistics.crossing import last_kept
from dprime.statistics.dose import dose_saving

DOSES = (25, 50, 100)


def curve(variance, doses=DOSES, cases=2000, random=None):
    """With no `random`, its scores are the normal quantiles, so that its d' is the true one."""

    def noise():
        return random.normal(size=cases) if random else norm.ppf((np.arange(cases) + 0.5) / cases)

    labels = np.repeat([0, 1], cases)
    return {d: dp.roc(labels, np.r_[noise(), noise() + 2 * math.sqrt(d / 100 / variance)]) for d in doses}


@pytest.mark.parametrize(("variance", "reference_dose"), [(0.6, 100), (1, 100), (1.25, 80)])
def test_the_saving_is_that_of_the_noise_variance(variance, reference_dose):
    saving = dose_saving([(curve(variance), curve(1))])
    assert saving.share == pytest.approx(1 - variance, abs=0.003) and saving.low < saving.share < saving.high
    assert saving.reference_dose == pytest.approx(reference_dose, rel=0.003)


def test_one_dose_of_a_version_is_matched_on_the_curve_of_the_reference():
    saving = dose_saving([(curve(0.4, [25]), curve(1))])
    assert (saving.share, saving.reference_dose) == pytest.approx((0.6, 62.5), rel=0.003)


def test_nothing_is_given_outside_the_doses_that_were_tested():
    saving = dose_saving([(curve(0.3, [50, 100]), curve(1, [50, 100]))])
    assert (saving.share, saving.low, saving.high) == (None, 0.5, None) and "over 50%" in saving.note
    assert "does not rise" in dose_saving([({50: (c := curve(1))[100], 100: c[50]},) * 2]).note
    assert "so few cases" in dose_saving([(curve(1, [1, 2], 10), curve(1, [1, 2], 10))]).note


def test_the_interval_covers_a_known_saving_and_pooling_narrows_it():
    random = np.random.default_rng(0)
    pairs = [tuple(curve(variance, cases=200, random=random) for variance in (0.6, 1)) for _ in range(120)]
    savings = [dose_saving([pair]) for pair in pairs]
    assert 108 <= sum((each.low or -9) <= 0.4 <= (each.high or 9) for each in savings) <= 119
    pooled = dose_saving(pairs[:4])
    assert pooled.high - pooled.low == pytest.approx(
        np.median([each.high - each.low for each in savings if each.high and each.low]) / 2, rel=0.25
    )


def test_a_crossing_is_interpolated_in_the_logarithm():
    assert last_kept([1, 2, 8], [0, -1, -3], -2) == pytest.approx(4)
    assert (last_kept([1, 2], [0, 0], -1), last_kept([1, 2], [-2, 0], -1)) == (2, None)
