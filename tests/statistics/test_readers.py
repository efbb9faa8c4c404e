"""Forced choice, yes-or-no answers, localisation, a standalone model, and the size of the next study."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import t

from dprime.errors import DprimeError
from dprime.humans.analysis import analysis, sizing
from dprime.io.ratings import read_ratings
from dprime.statistics.jackknife import Merit
from dprime.statistics.mrmc import reader_mean
from dprime.statistics.sizing import Pilot


@pytest.fixture
def rated(tmp_path):
    def read(rows, **options):
        rows.to_csv(tmp_path / "table.csv", index=False)
        return read_ratings(tmp_path / "table.csv", **options)

    return read


def readings(readers=3, cases=40):
    index = pd.MultiIndex.from_product(
        [[f"R{each}" for each in range(readers)], ["fbp", "net"], range(cases)], names=["reader", "treatment", "case"]
    )
    rows, random = index.to_frame(index=False), np.random.default_rng(0)
    return rows.assign(truth=rows["case"] % 2, rating=random.normal(rows["case"] % 2).round(2))


@pytest.mark.parametrize("words", [(0, 1), ("wrong", "correct"), ("FALSE", "TRUE")])
def test_forced_choice_of_one_reader_is_the_paired_t_test(rated, words):
    rows = (
        readings(1).assign(correct=lambda rows: (rows["rating"] > -0.3).astype(int)).drop(columns=["truth", "rating"])
    )
    result = analysis(rated(rows.assign(correct=np.take(words, rows["correct"]))), None)
    differences = np.subtract(*rows["correct"].to_numpy().reshape(2, -1))
    statistic = differences.mean() / differences.std(ddof=1) * 40**0.5
    assert result["forced_choice"] and result["comparisons"][0]["difference"] == pytest.approx(differences.mean())
    assert result["p"] == pytest.approx(2 * t.sf(abs(statistic), 39))


def test_sensitivity_and_specificity_are_the_same_however_the_answers_are_given(rated):
    rows = readings()
    said = rows["rating"] >= 0.5
    expected = (said == rows["truth"]).groupby([rows["truth"], rows["treatment"]]).mean()
    for found in (
        rated(rows, threshold=0.5),
        rated(rows.assign(answer=np.where(said, "Yes", "No"))),
        rated(rows.assign(rating=np.where(said, "yes", "no"))),
        rated(rows.assign(correct=said == rows["truth"]).drop(columns="rating")),
    ):
        for measure, label in (("sensitivity", 1), ("specificity", 0)):
            means = [row[measure] for row in analysis(found, None)["measures"][measure]["treatments"]]
            assert means == pytest.approx(expected[label].tolist())
    assert not rated(rows).others
    with pytest.raises(DprimeError, match="line 2, column 'answer': 'maybe' is not"):
        rated(rows.assign(answer="maybe"))


def test_a_lesion_that_was_not_found_wins_no_pair(rated):
    rows = readings(1).query("treatment == 'fbp'")
    found = rated(rows.assign(found=(rows["case"] % 3 > 0).astype(int).where(rows["truth"] == 1))).others
    absent, present = rows.query("truth == 0")["rating"].to_numpy(), rows.query("truth == 1 and case % 3 > 0")["rating"]
    wins = (np.sign(present.to_numpy()[:, None] - absent) + 1).sum() / 2
    assert (found["localisation"].value.item(), found["lroc_area"].value.item()) == pytest.approx(
        (len(present) / 20, wins / 400)
    )


def test_a_model_among_the_readers_is_compared_as_one_with_its_own_treatment_is(rated):
    rows = readings(4).query("treatment == 'fbp'")
    apart = rows.assign(treatment=np.where(rows["reader"] == "R3", "R3", "readers"))
    named, expected = (analysis(each, None) for each in (rated(rows, standalone="r3"), rated(apart)))
    assert named["n_readers"] == 3 and named["comparisons"][0]["p"] == pytest.approx(expected["comparisons"][0]["p"])


def test_van_dykes_published_variances_need_the_published_cases():
    """The components are MRMCaov's, and the cases those that RJafroc's documentation gives."""
    error, cov1, cov2, cov3, treatment_reader = 0.00080229, 0.00034661, 0.00034407, 0.00023903, 0.00020040
    pilot = Pilot(2 * treatment_reader, 2 * (error - cov1), 2 * (cov2 - cov3), 114)
    assert [pilot.cases_needed(0.0438, readers, 0.8) for readers in (3, 6, 10)] == [None, 251, 163]


def test_studies_of_the_advised_size_have_the_advised_power():
    random = np.random.default_rng(0)

    def study(readers, cases):
        scores = (
            0.1
            + random.normal(0, 0.04, (readers, 1))
            + random.normal(0, 0.3, cases)
            + random.normal(0, 0.5, (readers, cases))
        )
        return Merit(scores.mean(1), (scores.sum(1, keepdims=True) - scores) / (cases - 1))

    cases = Pilot.of(study(400, 2000), 2000).cases_needed(0.1, 8, 0.8)
    assert np.mean([reader_mean(study(8, cases)).p < 0.05 for _ in range(1000)]) == pytest.approx(0.8, abs=0.05)


def test_sizes_are_in_the_pilots_own_cases_and_need_two_readers(rated):
    rows = readings()
    plain, doubled = (
        sizing(rated(each.assign(patient=each["case"] % 40)), 0.2, 0.8, [10])[0][0]
        for each in (rows, pd.concat([rows, rows.assign(case=rows["case"] + 40)]))
    )
    assert doubled["cases"] == pytest.approx(2 * plain["cases"], abs=1)  # each patient's image is there twice
    with pytest.raises(DprimeError, match="two readers"):
        sizing(rated(readings(1)), 0.1, 0.8, None)
