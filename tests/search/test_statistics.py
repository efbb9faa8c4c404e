import numpy as np
import pytest
from scipy import stats

from dprime.observers.matching import trials_about
from dprime.report.tables.searched import Searched
from dprime.statistics.roc import roc
from dprime.statistics.search import Trials, best_pc


def observer(dprime, cases, seed, group=1):
    """Scores that are normal with mean gain * dprime. The cases of a group and a class are copies."""

    def run(split, gains, most):
        count = min(cases, most or cases)
        labels, groups = np.arange(count) % 2, np.arange(count) // (2 * group)
        noise = np.random.default_rng([seed, split == "test"]).normal(size=(cases, 2))[groups, labels]
        scores = noise[:, None] + labels[:, None] * dprime * np.array(gains)
        return Trials(
            np.array(gains), labels, scores, (labels[:, None] == 1) & (scores > 1), groups, np.zeros((count, 2), int)
        )

    return run


def searched(run, target=0.77):
    validation, test = trials_about(target, run)
    return Searched(test, best_pc(validation)[1], target, {"amplitudes": [10.0], "inserted": True})


@pytest.mark.parametrize("dprime", [0.1, 0.7, 5])
def test_the_matched_amplitude_is_the_closed_form(dprime):
    assert searched(observer(dprime, 40_000, 0)).amplitude.value == pytest.approx(
        10 * 2 * stats.norm.ppf(0.77) / dprime, rel=0.03
    )


def test_the_interval_of_an_efficiency_covers():
    covered = []
    for seed in range(100):
        best, other = (
            searched(observer(dprime, 2000, seed + offset)).amplitude for dprime, offset in ((1.0, 0), (0.5, 1000))
        )
        low, high = ((best / other) ** 2).interval()
        covered.append(low <= 0.25 <= high)
    assert 0.89 <= np.mean(covered) < 1


def test_observers_on_the_same_noise_are_resampled_together():
    first, twin, stranger = (searched(observer(1.0, 4000, seed)).amplitude for seed in (0, 0, 1))
    assert np.ptp((first / twin).interval()) == 0 < np.ptp((first / stranger).interval())


def test_an_observer_that_never_gets_there_has_no_amplitude():
    assert searched(observer(0.0, 2000, 0)).amplitude is None


def test_the_best_threshold_on_test_cases_flatters_and_the_validated_one_does_not():
    rows = [searched(observer(0.0, 60, seed), None).measures[0] for seed in range(150)]
    assert np.mean([row["pc"] for row in rows]) == pytest.approx(0.5, abs=0.015)
    assert np.mean([row["pc_best"] for row in rows]) > 0.56


def test_copies_within_a_group_do_not_narrow_an_interval():
    single, copied = (searched(observer(1.0, 400 * group, 0, group), None).measures[0] for group in (1, 8))
    for name in ("pc", "auc"):
        assert copied[f"{name}_high"] - copied[f"{name}_low"] == pytest.approx(
            single[f"{name}_high"] - single[f"{name}_low"], rel=0.12
        )


def test_the_clustered_variance_is_the_variance_over_studies():
    random, labels, clusters = np.random.default_rng(0), np.arange(600) % 2, np.arange(600) // 6
    results = [
        roc(labels, labels * (1 + random.normal(size=100)[clusters]) + random.normal(size=600), clusters=clusters)
        for _ in range(1000)
    ]
    assert np.mean([each.variance for each in results]) == pytest.approx(
        np.var([each.auc for each in results]), rel=0.12
    )


def test_the_lroc_area_counts_only_lesions_that_were_pointed_at():
    result = searched(observer(1.0, 400, 0), None)
    scores, labels = result.trials.scores[:, 0], result.trials.labels
    pairs = (scores[labels == 1, None] > scores[labels == 0]) & result.trials.hits[labels == 1]
    assert result.measures[0]["lroc_area"] == pytest.approx(pairs.mean())
