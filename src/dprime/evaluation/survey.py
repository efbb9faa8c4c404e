"""One pass over a version's regions, which keeps a few numbers of each and none of its pixels."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dprime.errors import DprimeError
from dprime.evaluation.regions import Window
from dprime.evaluation.versions import Level, check_levels
from dprime.observers.channels import Values
from dprime.statistics.cross_validation import Numbers

Respond = Callable[[Values], Values]  # from (regions, rows, columns) to (regions, outputs)


@dataclass
class Survey:
    outputs: dict[str, Values]  # of each observer: a row a region, absent images first
    level: Level
    originals: Numbers  # for each image, the first that has the very same pixels


def survey(window: Window, observers: Mapping[str, Respond]) -> Survey:
    version, cuts = window.version, len(window.corners)
    total, done = sum(version.counts), 0
    outputs: dict[str, Values] = {}
    hashes, levels = np.empty(total, np.int64), []
    for label, stack in enumerate(version.stacks):
        sums, squares, start = 0.0, 0.0, done
        for part in window.parts(label):
            hashes[done : done + len(part)] = [hash(image.tobytes()) for image in part]
            regions = part.reshape(-1, *window.view.shape).astype(np.float64)
            sums, squares = sums + regions.sum(), squares + np.vdot(regions, regions)
            for name, respond in observers.items():
                found = respond(regions)
                if name not in outputs:
                    outputs[name] = np.empty((total * cuts, found.shape[1]))
                outputs[name][done * cuts : done * cuts + len(found)] = found
            done += len(part)
        if len(stack) > 1 and (hashes[start:done] == hashes[start]).all():
            raise DprimeError(f"{stack.name}: all its images are the same in the region, so they have no noise.")
        pixels = len(stack) * cuts * math.prod(window.view.shape)
        levels.append(Level(sums / pixels, math.sqrt(max(0, squares / pixels - (sums / pixels) ** 2))))
    absent, present = version.stacks
    check_levels(present.name, levels[1], absent.name, levels[0], "Both classes must be on one scale.")
    if np.array_equal(hashes[: len(absent)], hashes[len(absent) :]):
        raise DprimeError(f"{absent.name} and {present.name} hold the same images in the region.")
    _, firsts, numbers = np.unique(hashes, return_index=True, return_inverse=True)
    return Survey(outputs, levels[0], firsts[numbers])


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


def class_sums(window: Window, blocks: Numbers) -> Values:
    """(blocks, classes, rows, columns), less the first region, whose level would swamp the rest in rounding."""
    sums, done, origin = np.zeros((blocks.max() + 1, 2, *window.view.shape)), 0, next(window.parts(0))[0, 0].copy()
    for label in (0, 1):
        for part in window.parts(label):
            for region in part.reshape(-1, *window.view.shape):
                sums[blocks[done], label] += region - origin
                done += 1
    return sums
