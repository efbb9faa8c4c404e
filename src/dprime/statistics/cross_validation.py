"""The AUC of an observer that is trained on the same small set, with the variance that training adds.

Cases are dealt into blocks, and blocks into folds. Each fold is scored by a template from the other folds, and
only scores from one template are ever compared. Leaving each block out of the training in turn, with the test
cases unchanged, gives the jackknife of the training variance.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dprime.core.arrays import Numbers, Values
from dprime.statistics.delong import Placements, placements
from dprime.statistics.hotelling import hotelling_weights
from dprime.statistics.training import smooth_aucs, training_jackknife

FOLDS, MOST_BLOCKS, MOST_REPEATS = 5, 40, 20
RESHAPED = 0.001  # the p under which a known signal is not the one in the images
Trainer = Callable[[Values], Values]  # from rows that flag the training blocks, to weights on the outputs


def repeats(cases: int) -> int:
    """Enough that the luck of the deal is a few per cent of the variance. Large sets need no second deal."""
    return min(MOST_REPEATS, math.ceil(4000 / cases))


def deal(groups: Numbers, labels: Numbers, piles: int, random: np.random.Generator) -> Numbers:
    """Each case's pile. A group stays whole, and each class is spread evenly. Groups count from 0."""
    has = np.zeros((2, groups.max() + 1), int)
    has[labels, groups] = 1
    order = np.lexsort((random.random(has.shape[1]), has[1] - has[0]))  # absent only, then both, then present only
    return (np.argsort(order) % piles)[groups]


def block_counts(labels: Numbers, blocks: Numbers) -> Values:
    """(blocks, classes)"""
    return np.bincount(2 * blocks + labels, minlength=2 * blocks.max() + 2).reshape(-1, 2).astype(np.float64)


def hotelling(
    outputs: Values, labels: Numbers, blocks: Numbers, signal: Values | None, reshaped: list[bool] | None = None
) -> Trainer:
    """K^-1 s, with K pooled over the classes, and s the signal's outputs or else the classes' mean difference.

    A known signal gives way where the training cases show that their mean difference has another shape. Otherwise
    K^-1 would boost what a smoothing has taken from signal and noise alike, and the AUC could fall under a half.
    For each template that is trained, `reshaped` is told whether that happened.
    """
    from scipy.special import fdtrc

    counts, size = block_counts(labels, blocks), outputs.shape[1]
    sums, products = np.empty((len(counts), 2, size)), np.empty((len(counts), size, size))
    for block in range(len(counts)):
        members = outputs[blocks == block]
        sums[block], products[block] = np.eye(2)[labels[blocks == block]].T @ members, members.T @ members
    # More than rounding can take from a variance, when the means are taken out of the products.
    rounding = np.diag(1e-12 * products.sum(0).diagonal())

    def train(flags: Values) -> Values:
        totals = np.tensordot(flags, sums, 1)
        cases = flags @ counts
        means = totals / cases[..., None]
        scatter = np.tensordot(flags, products, 1) - totals.transpose(0, 2, 1) @ means + rounding
        difference = means[:, 1] - means[:, 0]
        if signal is None:
            return hotelling_weights(scatter, difference[..., None])[..., 0]
        both = np.stack([difference, np.broadcast_to(signal, difference.shape)], -1)
        learned, known = np.moveaxis(hotelling_weights(scatter, both), -1, 0)
        # Hotelling's T^2 test of the part of the mean difference that no multiple of the signal explains.
        unexplained = (learned * difference).sum(1) - (learned @ signal) ** 2 / (known @ signal).clip(1e-300)
        df = cases.sum(1) - size
        f = df / max(1, size - 1) * cases.prod(1) / cases.sum(1) * unexplained
        gives_way = fdtrc(size - 1, df, f) < RESHAPED
        if reshaped is not None:
            reshaped.extend(gives_way.tolist())
        return np.where(gives_way[:, None], learned, known)

    return train


def mean_difference(labels: Numbers, blocks: Numbers) -> Trainer:
    """For outputs that are an image's products with the sum of each class in each block."""
    counts = block_counts(labels, blocks)
    return lambda flags: (flags[..., None] * [-1, 1] / (flags @ counts)[:, None]).reshape(len(flags), -1)


def deal_folds(
    labels: Numbers, blocks: Numbers, random: np.random.Generator, gap: int
) -> tuple[Numbers, NDArray[np.bool_]]:
    """Each block's fold, and for each fold, which blocks may be trained on.

    A `gap` says that blocks up to that far apart are correlated. A fold is then a run of blocks, and its neighbours
    are not trained on, since they would teach the template the test cases' noise.
    """
    count = blocks.max() + 1
    if gap:
        fold_of = np.roll(np.arange(count) * FOLDS // count, random.integers(count))
    else:
        fold_of, (in_block, class_there) = np.empty(count, np.intp), np.nonzero(block_counts(labels, blocks))
        fold_of[in_block] = deal(in_block, class_there, FOLDS, random)
    is_near = np.abs(np.subtract.outer(np.arange(count), np.arange(count))) <= gap
    return fold_of, ~((fold_of == np.arange(FOLDS)[:, None]) @ is_near)


def pooled(shares: Values, labels: Numbers) -> Placements:
    """From each case's placement within its fold. Folds of unequal sizes weigh pairs differently in the two classes."""
    absent, present = shares[labels == 0], shares[labels == 1]
    offset = (present.mean() - absent.mean()) / 2
    return Placements(absent + offset, present - offset)


def cross_validate(
    outputs: Values,
    labels: Numbers,
    blocks: Numbers,
    train: Trainer,
    random: np.random.Generator,
    *,
    gap: int = 0,
    twins: bool = False,
) -> tuple[Placements, Values]:
    """The cases' placements, and their mean held-out scores. `outputs` have mean zero, and absent cases first.

    `twins` are in the same order in each class. Their AUC is extrapolated to unlimited training.
    """
    count, deals = blocks.max() + 1, repeats(len(labels))
    without = 1 - np.eye(count + 1, count, -1)  # all the blocks, and then all but each
    shares, scores, aucs = np.zeros(len(labels)), np.zeros(len(labels)), np.zeros(count + 1)
    spread = outputs.T @ outputs / len(outputs)
    for _ in range(deals):
        fold_of, trainable = deal_folds(labels, blocks, random, gap)
        flags = trainable[:, None] * without
        weights = train(flags.reshape(-1, count)).reshape(FOLDS, count + 1, -1)
        units = np.sqrt((weights[:, 0] @ spread * weights[:, 0]).sum(1).clip(1e-300))
        for fold in range(FOLDS):
            absent, present = (np.flatnonzero((fold_of[blocks] == fold) & (labels == label)) for label in (0, 1))
            tested = np.concatenate([absent, present])
            found = weights[fold] @ outputs[tested].T
            held_out = placements(found[0, : len(absent)], found[0, len(absent) :], twins=twins)
            shares[tested] += np.concatenate([held_out.absent, held_out.present])
            scores[tested] += found[0] / units[fold]
            if twins:
                aucs += smooth_aucs(held_out.auc, *np.split(found, 2, axis=1)) / (FOLDS * deals)
            else:
                rank_sums = (found.argsort(1) >= len(absent)) @ np.arange(len(tested))  # the AUC, but for a constant
                aucs += rank_sums / (len(absent) * len(present) * FOLDS * deals)
    shortfall, training = training_jackknife(aucs)
    cases = replace(pooled(shares / deals, labels), blocks=blocks, training=training)
    if twins:
        cases = replace(cases, clusters=np.tile(np.arange(len(labels) // 2), 2)).raised(shortfall)
    return cases, scores / deals
