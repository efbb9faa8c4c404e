"""The claims, on made-up results whose truth is known."""

import math

import numpy as np
import pytest
from scipy import stats

from dprime import roc
from dprime.report.papers.super_resolution import CLAIMS
from dprime.report.papers.verdicts import Claim, Contrast, decide, judge, percent
from dprime.report.tables.level import study_level
from dprime.report.tables.results import Outcome, Results, Version
from dprime.report.tables.rows import comparisons
from dprime.statistics.comparison import Change
from dprime.statistics.spread import Spread


class World:
    def __init__(self, cases=20_000):
        self.random, self.labels = np.random.default_rng(0), np.arange(2 * cases) % 2
        self.shared = self.random.normal(size=2 * cases)

    def roc(self, dprime):
        return roc(
            self.labels, 0.99 * self.shared + 0.141 * self.random.normal(size=len(self.labels)) + dprime * self.labels
        )

    def outcome(self, images, observer, dprime, decay=1.0, learned=True, **variables):
        return Outcome(
            images=images,
            observer=observer,
            variables=variables,
            roc=self.roc(dprime),
            record={"validation_auc": dprime, "training_images": 100_000},
            learned=learned,
            spectrum=np.array([100 * decay, 1, 0.5]),
            sweep={end: self.roc(dprime / decay) for end in ("smallest", "largest")} | {"chosen": self.roc(dprime)},
        )

    def image_set(self, images, mse, **variables):
        values = mse * (1 + 0.01 * self.random.normal(size=500))
        return Version(
            images=images,
            variables=variables,
            fidelity={"mse": values, "psnr": 40 - 10 * np.log10(values), "ssim": 1 - values / 20},
        )


def signal_length(sign, world):
    """With sign 1, the world that the paper describes. With -1, each effect is turned round."""
    outcomes, image_sets = [], []
    for length in (5, 9):
        base = 1.3 ** (sign * (length > 5))
        image_sets += [
            world.image_set("lr", 0.4, signal_length=length),
            world.image_set("srcnn", 0.4 * 0.5**sign * (1 if sign > 0 else base), signal_length=length),
        ]
        for observer, gain in {"rho": 1.025 if sign > 0 else 1.2, "cho": 1.1**sign, "resnet": 0.9**sign}.items():
            for images, factor in {"hr": 1.5**sign, "lr": 1, "srcnn": gain}.items():
                outcomes.append(
                    world.outcome(
                        images, observer, base * factor, 2**sign if images == "srcnn" else 1, signal_length=length
                    )
                )
    return Results("signal_length", 0.05, image_sets, outcomes)


def network_depth(sign, world):
    outcomes = [world.outcome("lr", observer, 1) for observer in ("rho", "cho")]
    for layers, cho in {2: 1.1, 6: 1.3, 8: 1.2}.items():
        outcomes += [
            world.outcome("srcnn", name, dprime**sign, layers**sign, layers=layers)
            for name, dprime in (("rho", 1 - layers / 20), ("cho", cho))
        ]
    return Results(
        "network_depth",
        0.05,
        [world.image_set("srcnn", layers**-sign, layers=layers) for layers in (2, 6, 8)],
        outcomes,
    )


def observer_capacity(sign, world):
    dprimes = {(2, 5000): (0.8, 1.0), (8, 5000): (0.7, 0.9), (2, 50_000): (1.0, 1.2), (8, 50_000): (1.5, 1.3)}
    outcomes = [
        world.outcome(
            images,
            "resnet",
            dprime**sign if blocks == 8 or size == 5000 else dprime**sign / (1 + (sign < 0)),
            blocks=blocks,
            training_images=size,
        )
        for (blocks, size), pair in dprimes.items()
        for images, dprime in zip(("lr", "srcnn"), pair, strict=True)
    ]
    return Results(
        "observer_capacity", 0.05, [world.image_set("lr", 0.16), world.image_set("srcnn", 0.16 * 0.3**sign)], outcomes
    )


def verdicts(results):
    return {row["claim"]: row["verdict"] for row in judge(CLAIMS[results.study], results)}


@pytest.mark.parametrize("study", [signal_length, network_depth, observer_capacity])
def test_every_claim_holds_in_the_papers_world_and_fails_in_the_opposite(study):
    # The paper says both that the regularised observer gains and that it does not. The first needs a large gain.
    for claim, verdict in verdicts(study(1, World())).items():
        assert verdict == ("negligible" if "as the text has it" in claim else "holds")
    assert all(
        (verdict == "does not hold") != ("as the text has it" in claim)
        for claim, verdict in verdicts(study(-1, World())).items()
    )


def test_too_few_cases_decide_nothing_about_detection():
    found = verdicts(observer_capacity(1, World(cases=10)))
    assert [verdict for claim, verdict in found.items() if "ResNet" in claim] == ["inconclusive"] * 5


def test_an_observer_that_has_not_learned_supports_no_claim():
    results = observer_capacity(1, World())
    for outcome in results.where("lr"):
        outcome.learned = False
    rows = [row for row in judge(CLAIMS[results.study], results) if "ResNet" in row["claim"]]
    assert all(row["verdict"] == "inconclusive" and "has not learned" in row["evidence"] for row in rows)


@pytest.mark.parametrize("study", CLAIMS)
def test_a_claim_whose_conditions_did_not_run_says_so(study):
    for row in judge(CLAIMS[study], Results(study, 0.05, [], [])):
        assert row["verdict"] == "not tested" and row["evidence"].startswith("It needs ")


@pytest.mark.parametrize(
    ("low", "high", "higher", "no_higher", "same"),
    [
        (-0.2, 0.2, "inconclusive", "inconclusive", "inconclusive"),  # a large p shows nothing
        (-0.2, 0.049, "inconclusive", "holds", "inconclusive"),
        (-0.2, -0.01, "does not hold", "holds", "does not hold"),
        (-0.01, 0.051, "inconclusive", "inconclusive", "inconclusive"),
        (0.01, 0.06, "holds", "inconclusive", "inconclusive"),  # real, and perhaps under the margin
        (0.01, 0.2, "holds", "does not hold", "does not hold"),
        (-0.04, 0.001, "negligible", "holds", "holds"),  # these three differ only by the luck of a seed
        (-0.043, -0.003, "negligible", "holds", "holds"),
        (0.003, 0.043, "negligible", "holds", "holds"),
        (-np.inf, np.inf, "inconclusive", "inconclusive", "inconclusive"),
    ],
)
def test_the_size_of_a_change_is_judged_first(low, high, higher, no_higher, same):
    middle = (low + high) / 2 if np.isfinite(low) else 0
    rise, fall = Change(middle, low, high), Change(-middle, -high, -low)
    assert [decide(rise, each, 0.05) for each in ("higher", "no higher", "same")] == [higher, no_higher, same]
    assert [decide(fall, each, 0.05) for each in ("lower", "no lower", "same")] == [higher, no_higher, same]


def clear_rise(level):
    """2.5 standard errors above zero."""
    half_width = 0.1 * stats.norm.ppf((1 + level) / 2)
    return Change(0.25, 0.25 - half_width, 0.25 + half_width)


def test_more_tests_in_a_study_widen_each_interval():
    found = []
    for count in (1, 20):
        contrasts = [Contrast(f"number {each}", clear_rise, "higher") for each in range(count)]
        claims, results = [Claim("1", "It rises.", lambda _, each=contrasts: each)] * 2, Results("any", 0.05, [], [])
        results.level = study_level(results, claims, 0)
        found += [(row["verdict"], row["level"]) for row in judge(claims[:1], results)]
    assert found == [("holds", 0.95), ("inconclusive", 0.9975)]


def test_a_claim_covers_the_variation_between_restorers_and_says_how_small_it_ran():
    def row(spread, share):
        claim = Claim("1", "It rises.", lambda _: [Contrast("x", clear_rise, "higher", retrained=spread)])
        return next(judge([claim], Results("any", 0.05, [], [], paper_share=share)))

    assert row(Spread(), 1)["verdict"] == "holds" and "paper" not in row(Spread(), 1)["evidence"]
    unsure = row(Spread(0.1**2), 0.016)
    assert unsure["verdict"] == "inconclusive" and "(-2.7 to +52.7)" in unsure["evidence"]  # 1.96 times 0.141
    assert "1.6% of the paper preset's" in unsure["evidence"]


def test_a_contrast_has_one_interval_in_the_table_and_in_the_claims():
    results = signal_length(1, World(cases=2000))
    results.image_sets.append(Version(images="hr", variables={}, fidelity={}))
    results.level = study_level(results, CLAIMS["signal_length"], 0)
    evidence = " ".join(row["evidence"] for row in judge(CLAIMS["signal_length"], results))
    rows = [row for row in comparisons(results) if (row["first"], row["second"]) == ("srcnn", "lr")]
    assert len(rows) == 6 and results.level > 1 - 0.05 / 18
    for row in rows:
        assert percent(Change(*(row[f"dprime_change{end}"] for end in ("", "_low", "_high")))) in evidence


def test_the_spread_of_a_ratio_is_that_of_its_logarithm():
    hundredfold = Contrast("x", lambda _: Change(99, 99, 99), "higher", retrained=Spread(0.5**2), is_ratio=True)
    assert hundredfold.interval(0.95) == pytest.approx((99, 100 * math.exp(-0.98) - 1, 100 * math.exp(0.98) - 1), 1e-3)


def test_a_very_large_change_is_given_as_a_ratio():
    assert percent(Change(105.3, 0.861, 6067.9)) == "106 times (1.86 to 6,070)"
    assert percent(Change(0.95, 0.74, 1.2)) == "+95.0% (+74.0 to +120.0)"
