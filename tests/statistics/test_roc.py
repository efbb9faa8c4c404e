import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from typer.testing import CliRunner

from dprime import compare, roc
from dprime.cli.app import app
from dprime.errors import DprimeError
from dprime.statistics.comparison import dprime_change, growth_needed, verdict
from dprime.statistics.roc import operating_points
from dprime.statistics.summary import in_words, judged, performance

DATA = Path(__file__).parents[1] / "data" / "roc"


def binormal(random, cases, *dprimes, correlation=0.7):
    labels = np.repeat([0, 1], cases)
    shared = np.sqrt(correlation) * random.normal(size=2 * cases)
    return labels, *(shared + np.sqrt(1 - correlation) * random.normal(size=2 * cases) + d * labels for d in dprimes)


@pytest.mark.parametrize("case", ["heavy_ties", "near_one", "n3_per_class"])
def test_the_command_matches_proc(case):
    ours = json.loads(
        CliRunner().invoke(app, ["roc", str(DATA / f"{case}.csv"), "--interval", "delong", "--json"]).stdout
    )
    theirs = json.loads((DATA / f"{case}.json").read_text())
    for row, (name, expected) in zip(ours["scores"], theirs["scores"].items(), strict=True):
        assert row["name"] == name
        assert [row[key] for key in ("auc", "variance", "auc_low", "auc_high")] == pytest.approx(
            [expected[key] for key in ("auc", "delong_var", "ci95_low", "ci95_high")], abs=1e-10
        )
    for row, expected in zip(ours["comparisons"], theirs["paired"], strict=True):
        assert [row[key] for key in ("z", "p", "low", "high")] == pytest.approx(
            [expected[key] for key in ("z", "p_two_sided", "diff_ci95_low", "diff_ci95_high")], abs=1e-10
        )


@pytest.mark.parametrize("seed", range(30))
def test_properties_on_random_tied_scores(seed):
    random = np.random.default_rng(seed)
    labels = random.permutation(np.repeat([0, 1], random.integers(2, 40, 2)))
    scores = np.round(random.normal(size=len(labels)) + random.uniform(-4, 4) * labels, random.integers(0, 3))
    result, mirrored = roc(labels, scores), roc(labels, -scores)
    absent, present = scores[labels == 0], scores[labels == 1]
    assert result.auc == pytest.approx(stats.mannwhitneyu(present, absent).statistic / len(absent) / len(present))
    assert 0 <= result.auc_low <= result.auc <= result.auc_high <= 1 and result.auc_low < result.auc_high
    assert [mirrored.auc, mirrored.auc_low, mirrored.variance] == pytest.approx(
        [1 - result.auc, 1 - result.auc_high, result.variance]
    )
    assert roc(labels, np.exp(scores)).auc_low == result.auc_low
    same = compare(result, result)
    assert (same.difference, same.z, same.p) == (0, 0, 1) and same.low < 0 < same.high


@pytest.mark.parametrize(("cases", "auc"), [(10, 0.95), (25, 0.98), (100, 0.75)])
def test_the_default_interval_covers_on_small_sets(cases, auc):
    random = np.random.default_rng(0)
    results = [roc(*binormal(random, cases, np.sqrt(2) * stats.norm.ppf(auc))) for _ in range(1000)]
    assert 0.93 <= np.mean([each.auc_low <= auc <= each.auc_high for each in results]) <= 0.985


def test_the_default_intervals_agree_with_delongs_on_large_sets():
    labels, *columns = binormal(np.random.default_rng(0), 20_000, 1.5, 1.2)
    score, delong = ([roc(labels, column, interval=kind) for column in columns] for kind in ("score", "delong"))
    assert [score[0].auc_low, score[0].auc_high] == pytest.approx([delong[0].auc_low, delong[0].auc_high], abs=1e-4)
    assert [compare(*score).low, compare(*score).high] == pytest.approx(
        [compare(*delong).low, compare(*delong).high], abs=1e-4
    )


def test_the_interval_of_a_change_in_dprime_covers():
    random, covered = np.random.default_rng(0), []
    for _ in range(1000):
        labels, first, second = binormal(random, 400, 1.1, 1.0, correlation=0.9)
        change = dprime_change(roc(labels, first), roc(labels, second))
        covered.append(change.low <= 0.1 <= change.high)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize(
    ("cases", "dprime", "expected"),
    [(20_000, 1.2, "better"), (20_000, 0.8, "worse"), (20_000, 1.02, "equivalent"), (20, 1.0, "undecided")],
)
def test_verdicts(cases, dprime, expected):
    labels, *columns = binormal(np.random.default_rng(1), cases, dprime, 1.0, correlation=0.95)
    pair = [roc(labels, column) for column in columns]
    assert verdict(compare(*pair), dprime_change(*pair), 0.05) == expected


@pytest.mark.parametrize(("dprime", "correlation", "expected"), [(1.3, 0.7, "better"), (1.0, 0.98, "equivalent")])
def test_the_cases_needed_decide_it_and_a_quarter_of_them_do_not(dprime, correlation, expected):
    random = np.random.default_rng(0)

    def study(cases):
        labels, *columns = binormal(random, cases, dprime, 1.0, correlation=correlation)
        return [roc(labels, column) for column in columns]

    needed = int(np.median([100 * growth_needed(*study(100), 0.05) for _ in range(100)]))
    enough, fewer = ([judged(*study(cases), 0.05)["verdict"] for _ in range(100)] for cases in (needed, needed // 4))
    assert enough.count(expected) >= 70 and fewer.count(expected) <= 40


def test_an_unpaired_test_adds_the_variances():
    random = np.random.default_rng(0)
    first, second = roc(*binormal(random, 50, 1.5)), roc(*binormal(random, 80, 1.0))
    expected = (first.auc - second.auc) / np.sqrt(first.variance + second.variance)
    assert compare(first, second, paired=False).z == pytest.approx(expected)


def test_a_few_cases_ordered_alike_show_no_equivalence():
    same = roc(*binormal(np.random.default_rng(0), 12, 2.0))
    assert same.auc_low > 0.5 and "undecided; about" in in_words(judged(same, same, 0.05))


def test_the_interval_covers_with_a_few_clusters():
    random, labels, clusters, hits = np.random.default_rng(0), np.repeat([0, 1], 60), np.arange(120) // 15, 0
    for _ in range(500):
        scores = 0.5**0.5 * (random.normal(size=8)[clusters] + random.normal(size=120)) + labels
        result = roc(labels, scores, clusters=clusters)
        hits += result.auc_low <= stats.norm.cdf(0.5**0.5) <= result.auc_high
    assert hits >= 460


def test_the_plotted_curve_has_the_auc_as_its_area(tmp_path):
    labels, scores = np.loadtxt(DATA / "heavy_ties.csv", delimiter=",", skiprows=1, usecols=(0, 1), unpack=True)
    false, true = operating_points(labels, scores)
    assert np.trapezoid(true, false) == pytest.approx(roc(labels, scores).auc)
    result = CliRunner().invoke(app, ["roc", str(DATA / "heavy_ties.csv"), "--plot", str(tmp_path / "roc.svg")])
    assert result.exit_code == 0 and f"{roc(labels, scores).auc:.3f} (" in (tmp_path / "roc.svg").read_text()


def test_two_perfect_scores_are_saturated_and_not_equivalent():
    perfect = roc([0, 0, 0, 1, 1, 1], range(6))
    assert perfect.saturated and np.isfinite(perfect.dprime) and performance(perfect)["dprime_high"] == np.inf
    assert verdict(compare(perfect, perfect), dprime_change(perfect, perfect), 0.05) == "undecided"


@pytest.mark.parametrize(
    ("labels", "scores", "message"),
    [
        ([0, 0, 1, 1], [1, 2, 3], "one score a label"),
        ([0, 0, 1, 1], [1, np.nan, 3, 4], "index 1"),
        ([1, 1, 2, 2], [1, 2, 3, 4], "0 .absent. or 1"),
        ([1, 1, 1], [1, 2, 3], "0 absent"),
    ],
)
def test_bad_input_is_named(labels, scores, message):
    with pytest.raises(DprimeError, match=message):
        roc(labels, scores)


def test_advice_on_cases_counts_rows_as_the_user_does_whatever_their_clusters():
    random, labels = np.random.default_rng(3), np.repeat([0, 1], [30, 10])
    curves = [roc(labels, random.normal(size=40) + shift * labels, clusters=np.arange(40) // 5) for shift in (2, 1)]
    row = judged(*curves, 0.05)
    assert row["cases_in_all"] == 40 and row["cases_needed_in_all"] == pytest.approx(
        40 * growth_needed(*curves, 0.05), rel=0.1
    )
    assert row["cases_needed_in_all"] > 40 and "cases like these 40" in in_words(row)
