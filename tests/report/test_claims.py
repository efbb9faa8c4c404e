"""The claims, on made-up results whose truth is known."""

import numpy as np
import pytest
from scipy import stats

from dprime import roc
from dprime.report.papers.super_resolution import CLAIMS
from dprime.report.papers.verdicts import Claim, Contrast, decide, judge
from dprime.report.tables.results import Outcome, Results, Version
from dprime.statistics.comparison import Change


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
            sweep={end: self.roc(dprime / decay) for end in ("smallest", "largest")},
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
    assert set(verdicts(study(1, World())).values()) == {"holds"}
    # The paper says both that the regularised observer gains and that it does not. A large gain bears out the first.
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
        assert row["verdict"] == "inconclusive" and row["evidence"].startswith("Not tested: it needs ")


@pytest.mark.parametrize(
    ("low", "high", "higher", "no_higher"),
    [
        (-0.2, 0.2, "inconclusive", "inconclusive"),  # a large p shows nothing
        (-0.2, 0.049, "does not hold", "holds"),
        (-0.01, 0.051, "inconclusive", "inconclusive"),
        (0.01, 0.2, "holds", "does not hold"),
        (0.01, 0.02, "holds", "holds"),  # real, and under the margin
        (-np.inf, np.inf, "inconclusive", "inconclusive"),
    ],
)
def test_no_improvement_needs_the_interval_under_the_margin(low, high, higher, no_higher):
    change = Change(0, low, high)
    assert [decide(change, expected, 0.05) for expected in ("higher", "no higher")] == [higher, no_higher]


def test_more_tests_in_a_study_widen_each_interval():
    def change(level):  # 2.5 standard errors above zero
        half_width = 0.1 * stats.norm.ppf((1 + level) / 2)
        return Change(0.25, 0.25 - half_width, 0.25 + half_width)

    claim = Claim("1", "It rises.", lambda results: [Contrast("x", change, "higher")])
    alone, among_many = (next(judge([claim] * count, Results("any", 0.05, [], []))) for count in (1, 20))
    assert (alone["verdict"], among_many["verdict"], among_many["level"]) == ("holds", "inconclusive", 0.9975)
