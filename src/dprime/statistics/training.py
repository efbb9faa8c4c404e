"""What the training of an observer does to its AUC: it falls short of the best, and it varies."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dprime.core.arrays import Values
from dprime.statistics.delong import Placements
from dprime.statistics.normal import density
from dprime.statistics.roc import Roc
from dprime.statistics.spread import pooled_spread


def training_jackknife(aucs: Values) -> tuple[float, Values]:
    """From the AUC after training on all cases, and then on all but each group of them.

    Gives how far the first lies under the AUC of unlimited training, and errors whose squares add up to its variance.
    """
    groups, left_out = len(aucs) - 1, aucs[1:]
    return (groups - 1) * float(aucs[0] - left_out.mean()), (left_out.mean() - left_out) * math.sqrt(1 - 1 / groups)


def smooth_aucs(auc: float, absent: Values, present: Values) -> Values:
    """The AUC of each row of scores, given that of the first, by how their means and variances differ from the first's.

    Templates that differ a little reorder few cases, and a jackknife would magnify the chance in that many times.
    """
    from scipy.special import ndtr, ndtri

    spreads = np.sqrt(absent.var(1) + present.var(1))
    separations = (present.mean(1) - absent.mean(1)) / np.where(spreads > 0, spreads, np.inf)
    return np.asarray(ndtr(ndtri(auc) + separations - separations[0]))


def over_trainings(conditions: Sequence[Sequence[Roc]], *, averaged: bool = True) -> list[Roc]:
    """Each condition's result over a network's trainings, which count as random readers: their mean, or else the first.

    The variance between trainings is pooled over the conditions, on the scale of d'.
    """
    spread = pooled_spread([each.dprime for each in trainings] for trainings in conditions)
    results = []
    for trainings in conditions:
        used = [each.cases for each in trainings[: None if averaged else 1]]
        absent, present = np.mean([each.absent for each in used], 0), np.mean([each.present for each in used], 0)
        mean: Placements = replace(used[0], absent=absent, present=present)
        slope = density(Roc.of(mean).dprime / math.sqrt(2)) / math.sqrt(2)  # of the AUC against d'
        results.append(Roc.of(replace(mean, retrained=spread.times(slope**2 / len(used)))))
    return results
