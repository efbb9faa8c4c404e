"""One pass over a version's regions, which keeps a few numbers of each and the pixels of only a few."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from dprime.core.arrays import Numbers, Values
from dprime.errors import DprimeError
from dprime.evaluation.regions import Window
from dprime.evaluation.versions import Level, check_levels
from dprime.io.stack import Images, Stack
from dprime.observers.channelised import Respond

RUN_IMAGES, RUN_SIDE = 120, 48  # enough to measure how alike neighbours are
EXAMPLES, EXAMPLE_PIXELS = 16, 2**24  # the most whole images that are kept of a class, and their pixels


@dataclass
class Survey:
    """Arrays with a row for each image or region have the absent ones first."""

    outputs: dict[str, Values]  # of each observer, a row a region
    level: Level  # of the absent regions
    originals: Numbers  # for each image, the first that has the very same pixels
    surrounds: Values | None  # for each image, the grey level round the signal
    means: Values  # (classes, cuts, rows, columns)
    whole_means: Values  # (classes, rows, columns) of the whole images
    examples: list[Images]  # a few whole images of each class, spread over the set
    runs: list[Images]  # the middle of the first cut of each class's first images


def survey(window: Window, observers: Mapping[str, Respond]) -> Survey:
    version, cuts = window.version, window.cuts
    total, done = sum(version.counts), 0
    outputs: dict[str, Values] = {}
    hashes, surrounds = np.empty(total, np.int64), np.full(total, np.nan)
    means, whole_means = np.zeros((2, cuts, *window.view.shape)), np.zeros((2, *version.shape))
    rows, columns = (slice(max(0, round(at) - RUN_SIDE // 2), round(at) + RUN_SIDE // 2) for at in window.view.centre)
    levels, examples, runs = [], [], []
    for label, stack in enumerate(version.stacks):
        squares, start, run, shown = 0.0, done, [], []
        step = math.ceil(len(stack) / np.clip(EXAMPLE_PIXELS // math.prod(version.shape), 2, EXAMPLES))
        for stored, part in window.whole_and_cut(label):
            _check_not_blank(stack, stored, done - start)
            hashes[done : done + len(part)] = [hash(image.tobytes()) for image in part]
            if (around := window.levels(stored, part)) is not None:
                surrounds[done : done + len(part)] = around.mean(1)
            regions = part.reshape(-1, *window.view.shape).astype(np.float64)
            means[label] += np.tensordot(np.ones(len(part)), regions.reshape(part.shape), 1) / len(stack)
            whole_means[label] += stored.sum(0, np.float64) / len(stack)
            squares += np.vdot(regions, regions)
            shown.append(version.grey(stored[(start - done) % step :: step].copy()))
            run.append(part[: max(0, RUN_IMAGES + start - done), 0, rows, columns].copy())
            for name, respond in observers.items():
                found = respond(regions)
                if name not in outputs:
                    outputs[name] = np.empty((total * cuts, found.shape[1]))
                outputs[name][done * cuts : done * cuts + len(found)] = found
            done += len(part)
        if len(stack) > 1 and (hashes[start:done] == hashes[start]).all():
            raise DprimeError(f"{stack.name}: all its images are the same in the region, so they have no noise.")
        mean = float(means[label].mean())
        levels.append(Level(mean, math.sqrt(max(0, squares / len(stack) / means[label].size - mean**2))))
        examples.append(np.concatenate(shown))
        runs.append(np.concatenate(run))

    absent, present = version.stacks
    check_levels(present.name, levels[1], absent.name, levels[0], "Both classes must be on one scale.")
    if np.array_equal(hashes[: len(absent)], hashes[len(absent) :]):
        raise DprimeError(f"{absent.name} and {present.name} hold the same images in the region.")
    _, firsts, numbers = np.unique(hashes, return_index=True, return_inverse=True)
    around = None if np.isnan(surrounds).any() else surrounds
    whole_means = whole_means * version.slope + version.offset
    return Survey(outputs, levels[0], firsts[numbers], around, means, whole_means, examples, runs)


def _check_not_blank(stack: Stack, images: Images, first: int) -> None:
    """Room that was made for images and never filled reads as zeros, which an observer would take for cases."""
    suspects = np.flatnonzero(images[:, 0, 0] == images[:, images.shape[1] // 2, images.shape[2] // 2])
    for number in suspects:
        if not np.ptp(images[number]):
            raise DprimeError(
                f"{stack.name}: image {first + number} (from 0) is all {images[number, 0, 0]:g}, so it has no noise. "
                "Write the file to its end, or choose a range of images, as in 'PATH[0:9]'."
            )


def class_sums(window: Window, blocks: Numbers) -> Values:
    """(blocks, classes, rows, columns), less the first region, whose level would swamp the rest in rounding."""
    sums, done, origin = np.zeros((blocks.max() + 1, 2, *window.view.shape)), 0, next(window.parts(0))[0, 0].copy()
    for label in (0, 1):
        for part in window.parts(label):
            for region in part.reshape(-1, *window.view.shape):
                sums[blocks[done], label] += region - origin
                done += 1
    return sums
