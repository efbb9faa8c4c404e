"""How alike neighbouring images are, as overlapping slices make them, and what that costs in independent cases.

One score an image would show a correlation only roughly. The pixels show it to about a hundredth.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dprime.core.arrays import Values
from dprime.statistics.spread import student_factor

FEWEST_IMAGES = 6
# The standard errors by which a correlation must exceed zero: that of next neighbours, one at the distance after a
# correlated one, and one at any other distance. Chance then hardly ever gives a first one.
STARTING_A_RUN, WITHIN_A_RUN, ALONE = 4.0, 2.5, 6.0
SURE = 0.9999  # the level of the first of those
SMALLEST = 0.04  # under this, it changes an interval too little to matter


@dataclass(frozen=True)
class Neighbours:
    inflation: float = 1.0  # the variance of a mean over the images, over what it would be if they were independent
    distance: int = 0  # images that are further apart than this are uncorrelated
    correlation: float = 0.0  # the highest at any distance


def measure_neighbours(images: Values, clusters: NDArray[np.intp]) -> Neighbours:
    """Of consecutive images of one class. Pairs within one of the `clusters` are allowed for already."""
    count = len(images)
    if count < FEWEST_IMAGES:
        return Neighbours()
    deviations = (images - images.mean(0)).reshape(count, -1)
    deviations /= np.linalg.norm(deviations, axis=1, keepdims=True).clip(1e-300)
    likeness = np.where(clusters[:, None] == clusters, np.nan, deviations @ deviations.T)
    by_distance = [np.diagonal(likeness, distance) for distance in range(1, count - count // 4)]
    by_distance = [values[~np.isnan(values)] for values in by_distance]
    near, far = by_distance[: count // 3], [values for values in by_distance[count // 3 :] if len(values)]
    if len(far) < 2:
        return Neighbours()

    # Taking the mean image away lowers every likeness alike. Distant pairs show by how much.
    far_means = np.array([values.mean() for values in far])
    floor = float(np.median(far_means))
    # A dozen images measure the spread so roughly that chance would pass for a correlation, were it taken as known.
    df = max(1, sum(len(values) - 1 for values in far))
    spread = np.sqrt(sum(values.var() * len(values) for values in far) / df) * student_factor(df, SURE)
    wobble = np.median(np.abs(np.diff(far_means)))  # larger than `spread` implies, where pairs are correlated
    inflation, furthest, highest = 1.0, 0, 0.0
    for distance, values in enumerate(near, 1):
        if len(values) < 3:
            continue
        error = max(spread * np.sqrt(inflation / len(values)), wobble) / (1 - floor)
        correlation = float((values.mean() - floor) / (1 - floor))
        if distance == furthest + 1:
            needed = error * (WITHIN_A_RUN if furthest else STARTING_A_RUN)
        else:  # as when several scans of the same slices follow one another
            needed = max(error * ALONE, 0.2)
        if correlation > max(needed, SMALLEST):
            inflation += 2 * correlation * len(values) / count
            furthest, highest = distance, max(highest, correlation)
    return Neighbours(inflation, furthest, highest)
