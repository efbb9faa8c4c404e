"""The variation between a restorer's trainings, as the results of a study take it."""

import numpy as np
import pytest

from dprime import roc
from dprime.report.tables.read_results import _add_fidelity_spreads, _add_restorer_spreads
from dprime.report.tables.results import MEASURES, Outcome, Version

# The logarithms of a quantity in two trainings, for each of two conditions.
TRAININGS = {"srcnn": [(0, 0.02), (1, 1.02)], "srgan": [(0, 2), (1, 3)]}
VARIANCES = {"srcnn": 0.0002, "srgan": 2}


def version(images, logarithm):
    return Version(images=images, variables={}, fidelity=dict.fromkeys(MEASURES, np.exp([logarithm])))


def outcome(images, logarithm):
    curve, spectrum = roc([0, 0, 1, 1], [0, 2, 1, 3]), np.exp([logarithm, 0, 0])
    return Outcome(images=images, observer="rho", variables={}, roc=curve, record={}, learned=True, spectrum=spectrum)


@pytest.mark.parametrize(
    ("make", "add_spreads", "quantity"),
    [(version, _add_fidelity_spreads, "mse"), (outcome, _add_restorer_spreads, "decay")],
)
def test_an_unsteady_restorer_does_not_widen_the_intervals_of_a_steady_one(make, add_spreads, quantity):
    conditions = [[make(name, value) for value in pair] for name, pairs in TRAININGS.items() for pair in pairs]
    add_spreads(conditions)
    for first, _ in conditions:
        assert first.restorer_spreads[quantity] == pytest.approx((VARIANCES[first.images], 2))
