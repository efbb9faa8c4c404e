"""Which of a user's images are independent cases, and how they are split for training and testing."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dprime.core.arrays import Numbers
from dprime.evaluation.regions import Window
from dprime.evaluation.survey import Survey
from dprime.observers.channels import signal_sd, smoothed
from dprime.statistics.cross_validation import FOLDS, MOST_BLOCKS, block_counts, deal
from dprime.statistics.neighbours import Neighbours, measure_neighbours

CLEARLY_MORE = 0.1  # in a correlation


@dataclass
class Cases:
    """The arrays have a row for each region."""

    labels: Numbers
    clusters: Numbers  # regions of one cluster are not independent
    blocks: Numbers  # a block is trained on, or tested, whole
    neighbours: Neighbours
    gap: int  # blocks up to this far apart hold correlated images
    notes: list[str]

    @classmethod
    def of(cls, versions: Sequence[tuple[Window, Survey]], seed: int) -> "Cases":
        """For one version, or for several paired ones, which must be split in the same way."""
        counts, cuts = versions[0][0].version.counts, versions[0][0].cuts
        labels, groupings, notes = np.repeat([0, 1], counts), [], []
        images = counts[0] if versions[0][0].version.has_twins else sum(counts)
        has_ids = any(window.version.ids for window, _ in versions)
        for window, found in versions:
            stated = window.version.groupings() if window.version.ids or not has_ids else {}
            groupings += [found.originals, *stated.values()]
            if copies := len(labels) - len(np.unique(found.originals)):
                notes.append(f"{copies:,} images repeat others, and count as the same cases.")
            for what, numbers in stated.items():
                if what != "cases" and (distinct := len(np.unique(numbers))) < images:
                    notes.append(f"The images are of {distinct:,} {what}. Each counts as one case.")
        groups = linked(groupings)

        neighbours = _neighbours(versions, groups)
        if neighbours.distance:
            blocks = _runs(groups, labels)
            gap = math.ceil(neighbours.distance * (blocks.max() + 1) / min(counts))
            notes.append(
                f"Neighbouring images are correlated, by {neighbours.correlation:.2f} and up to "
                f"{neighbours.distance} apart, as overlapping slices are. The intervals allow for that: "
                f"{neighbours.inflation:.1f} images count as one."
            )
        else:
            # The nth absent and the nth present image often share a background. Splitting them alike costs nothing.
            units = groups if groups.max() + 1 < len(groups) else np.concatenate([np.arange(each) for each in counts])
            blocks, gap = deal(units, labels, min(MOST_BLOCKS, int(units.max()) + 1), stream(seed, "blocks")), 0
        return cls(np.repeat(labels, cuts), np.repeat(groups, cuts), np.repeat(blocks, cuts), neighbours, gap, notes)

    def least(self, groups: Numbers) -> int:
        """How many of the groups the smaller class is found in."""
        return min(len(np.unique(groups[self.labels == label])) for label in (0, 1))

    @property
    def independent(self) -> float:
        """How many independent cases the smaller class stands for."""
        return self.least(self.clusters) / self.neighbours.inflation


def stream(seed: int, purpose: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])


def linked(groupings: Sequence[Numbers]) -> Numbers:
    """The groups, numbered from 0, that result when whatever any grouping joins stays together."""
    groups = np.arange(len(groupings[0]))
    while True:
        before = groups
        for grouping in groupings:
            lowest = np.full(grouping.max() + 1, len(groups))
            np.minimum.at(lowest, grouping, groups)
            groups = lowest[grouping]
        if np.array_equal(before, groups := groups[groups]):
            return np.unique(groups, return_inverse=True)[1]


def _neighbours(versions: Sequence[tuple[Window, Survey]], groups: Numbers) -> Neighbours:
    """The worst of all classes. Pixels give the surest measure, but anatomy may show only at the signal's scale."""
    measured = []
    for window, found in versions:
        for run, of_class in zip(found.runs, np.split(groups, window.version.counts[:1]), strict=True):
            images, clusters = run.astype(np.float64), of_class[: len(run)]
            fine = measure_neighbours(images, clusters)
            coarse = measure_neighbours(smoothed(images, signal_sd(window.view)), clusters)
            measured.append(coarse if coarse.correlation > fine.correlation + CLEARLY_MORE else fine)
    return Neighbours(
        max(each.inflation for each in measured),
        max(each.distance for each in measured),
        max(each.correlation for each in measured),
    )


def _runs(groups: Numbers, labels: Numbers) -> Numbers:
    """Blocks of consecutive images, each with some of both classes. A group stays whole."""
    shares = np.concatenate([np.arange(count) / count for count in np.bincount(labels)])
    starts = np.ones(groups.max() + 1)
    np.minimum.at(starts, groups, shares)
    ranks = np.argsort(np.argsort(starts, kind="stable"))[groups]
    for count in range(MOST_BLOCKS, FOLDS - 1, -1):
        blocks = ranks * count // len(starts)
        if block_counts(labels, blocks).all():
            return blocks
    return np.zeros_like(groups)  # too few to learn from
