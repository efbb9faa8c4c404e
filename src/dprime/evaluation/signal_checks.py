"""Check that the classes differ as the user has said: by the signal, at its place, and by nothing else."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtr, fdtrc, stdtr, stdtrit

from dprime.core.arrays import Values
from dprime.errors import DprimeError
from dprime.evaluation.cases import Cases
from dprime.evaluation.pairs import TURNS
from dprime.evaluation.regions import Window
from dprime.evaluation.survey import Survey
from dprime.observers.channels import signal_sd, smoothed

RARE = 0.001  # the p under which a check speaks


def check_signal_image(window: Window, found: Survey, name: str) -> None:
    """A picture of a whole phantom would make its body the signal, though the absent images show that too."""
    assert window.view.signal is not None
    signal = window.view.signal - window.view.signal.mean()
    absent, present = found.means.mean(1)
    in_absent, in_difference = np.vdot(signal, absent), np.vdot(signal, present - absent)
    is_shared = abs(in_absent) > 0.8 * np.linalg.norm(signal) * np.linalg.norm(absent - absent.mean())
    is_large = (np.abs(window.view.signal) > 0.1 * np.abs(window.view.signal).max()).mean() > 0.1
    if is_shared and is_large and abs(in_difference) < 0.1 * abs(in_absent):
        raise DprimeError(
            f"{name} shows mostly what the absent images show too, such as a phantom's body, and that is no signal. "
            "Give the signal alone (present minus absent), or a region about one insert with --centre and --size."
        )


def level_difference(window: Window, found: Survey, cases: Cases) -> float:
    """How much brighter the present images are round the signal, or 0 if chance can explain it."""
    if found.surrounds is None:
        return 0.0
    labels, clusters = cases.labels[:: window.cuts], cases.clusters[:: window.cuts]
    counts = np.bincount(labels)
    means = np.bincount(labels, found.surrounds) / counts
    errors = np.bincount(clusters, (found.surrounds - means[labels]) * (2 * labels - 1) / counts[labels])
    df = max(1.0, len(errors) / cases.neighbours.inflation - 2)
    variance, difference = errors @ errors * len(errors) / df, float(means[1] - means[0])
    if not variance or 2 * stdtr(df, -abs(difference) / math.sqrt(variance)) >= RARE:
        return 0.0
    # A signal that lies in the surround raises its mean too, but leaves most of its pixels alone.
    if window.surround is not None:
        typical = np.median((found.means[1] - found.means[0]).mean(0)[window.surround])
        return difference if typical / difference > 0.5 else 0.0
    return difference


def differences_elsewhere(
    window: Window, found: Survey, cases: Cases, like: str | None, others: Sequence[Window]
) -> list[str]:
    """A note on the place, away from the signal, where the classes differ most, if they clearly differ there.

    `like` names a version that it is compared with, and that has passed this check. `others` are the regions of other
    signals.
    """
    view, sd = window.view, signal_sd(window.view)
    difference, evidence = _difference_map(found, cases, sd)
    expected = _where_expected(window, sd)
    neighbours = [np.roll(np.abs(difference), step, axis) for step in (-1, 1) for axis in (0, 1)]
    is_peak = (np.abs(difference) >= np.max(neighbours, 0)) & (evidence > 1) & ~expected
    for other in others:
        is_peak &= ~_where_expected(other, signal_sd(other.view))
    # With many cases even the ringing about the signal is clear, so a peak must also be of a size to matter.
    is_peak &= np.abs(difference) > 0.25 * np.abs(difference[expected]).max(initial=0)
    if not is_peak.any():
        return []
    peak = np.unravel_index(np.where(is_peak, evidence, 0).argmax(), difference.shape)
    row, column = (round((int(at) + 0.5) / view.zoom - 0.5) for at in peak)
    place = (
        f"row {row}, column {column}, where the present images are {'brighter' if difference[peak] > 0 else 'darker'}"
    )
    if evidence[expected].max(initial=0) > 0.5 * evidence[peak]:
        return [f"The classes also differ away from the signal, most at {place}."]

    note = f"The classes differ at {place}, and hardly where the signal was said to be."
    marked = np.zeros_like(expected)
    marked[peak] = True
    ways = [way for way, turn in TURNS.items() if turn(marked).shape == marked.shape and expected[turn(marked)].any()]
    if ways and like:
        raise DprimeError(f"{window.version.name}: {note} Its images seem to be {ways[0]}, beside those of {like}.")
    is_swapped = peak[1] < expected.shape[0] and peak[0] < expected.shape[1] and expected[peak[::-1]]
    return [f"{note} Places are given as row,column, which is y,x." if is_swapped else note]


def check_scores(window: Window, scores: Values) -> list[str]:
    """Every present region must hold the signal. Where only some do, the AUC would be that of a mixture."""
    absent, present = np.split(scores.reshape(-1, window.cuts), window.version.counts[:1])
    if window.cuts > 1 and _take_turns(absent, present):
        raise DprimeError(
            f"Each image of {window.version.stacks[1].name} seems to hold the signal at only one of the {window.cuts} "
            "centres, but pooled centres must all hold it. Give each image's own place instead, in the columns 'row' "
            "and 'column' of a --cases table."
        )
    stack = window.version.stacks[1]
    if stack.volumes[-1] and _depends_on_slice(present.mean(1) - absent.mean(), stack.volumes):
        fault = f"The signal seems to be in only some slices of each volume in {stack.name}."
        if not stack.is_sliced:
            raise DprimeError(f"{fault} Say which: --slices middle, a number, a range such as 10:20, or all.")
        return [fault]
    return []


def _difference_map(found: Survey, cases: Cases, sd: float) -> tuple[Values, Values]:
    """The classes' mean difference at the signal's scale, and its size over the most that chance gives anywhere."""
    difference = smoothed(found.whole_means[1] - found.whole_means[0], sd)
    difference -= np.median(difference)
    squares, df = np.zeros(difference.shape), sum(len(each) - 1 for each in found.examples)
    for examples in found.examples:
        mean = examples.mean(0, dtype=np.float64)
        for image in examples:
            squares += smoothed(image - mean - (image - mean).mean(), sd) ** 2
    # A few images give a rough variance, which the pixels nearby steady.
    variance = np.maximum(squares, smoothed(squares, 3 * sd)) / max(1, df) + 1e-12 * difference.var() + 1e-300
    threshold = -stdtrit(max(1, min(4 * df, 4 * cases.independent)), RARE / 2 / max(1, difference.size / (2 * sd) ** 2))
    return difference, np.abs(difference) / np.sqrt(variance * 2 / cases.independent) / threshold


def _where_expected(window: Window, sd: float) -> NDArray[np.bool_]:
    """The pixels of a whole image at which the signal would show. One that is learned may be anywhere in its region."""
    (rows, columns), signal = window.view.shape, window.view.signal
    painted = np.zeros(window.version.shape)
    for top, left in np.unique(window.corners.reshape(-1, 2), axis=0):
        part = painted[top : top + rows, left : left + columns]
        np.maximum(part, 1 if signal is None else np.abs(signal), out=part)
    painted = smoothed(painted, sd)
    return painted > 0.25 * painted.max()


def _take_turns(absent: Values, present: Values) -> bool:
    """Whether a high score at one centre of a present image goes with low ones at its others, unlike in absent ones."""

    def ratio(scores: Values) -> float:
        """Of the variance between images to that within them. It is 1 for independent scores."""
        deviations = scores - scores.mean(0)
        within = deviations.var(1, ddof=1).mean()
        return float(scores.shape[1] * deviations.mean(1).var() / within) if within else math.inf

    images, cuts = present.shape
    return fdtr(images - 1, (images - 1) * (cuts - 1), ratio(present)) < RARE and ratio(present) < ratio(absent) / 2


def _depends_on_slice(gains: Values, volumes: NDArray[np.intp]) -> bool:
    """Whether present scores, less the absent mean, depend on how far a slice is from its volume's middle."""
    sizes = np.bincount(volumes)
    offsets = np.arange(len(volumes)) - (np.cumsum(sizes) - sizes + sizes // 2)[volumes]
    _, slices, counts = np.unique(offsets, return_inverse=True, return_counts=True)
    means, df = np.bincount(slices, gains) / counts, (len(counts) - 1, len(gains) - len(counts))
    within = np.square(gains - means[slices]).sum()
    if not (min(df) and within):
        return False
    f = (counts @ (means - gains.mean()) ** 2 / df[0]) / (within / df[1])
    return bool(fdtrc(*df, f) < RARE / 10 and np.abs(means).min() < np.abs(means).max() / 3)
