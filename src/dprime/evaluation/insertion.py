"""Make signal-present images from lesion-free ones, by adding a signal where they show tissue."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dprime.core.arrays import Numbers
from dprime.errors import DprimeError
from dprime.evaluation.cases import stream
from dprime.evaluation.inserts import DIAMETERS, LEAST_SIZE
from dprime.evaluation.regions import Region, Window
from dprime.evaluation.versions import ImageVersion
from dprime.io.stack import Images, Stack
from dprime.io.tissue import Tissue

ENOUGH_PLACES, MOST_IN_AN_IMAGE = 2000, 25
TRIED = 500  # places in an image
IN_TISSUE = 0.95  # the least share of a region
CAVEAT = (
    "The signal was added to images that were already reconstructed. So it has not been through the scanner or the "
    "reconstruction: it lacks their blur, and no nonlinear step before these images could have removed it. The result "
    "shows what noise and anatomy hide, and what a model that is run afterwards keeps. It cannot rank reconstructions."
)


def region_to_insert(region: Region, version: ImageVersion) -> Region:
    """With a size. Observers learn the signal from the twins, which show it exactly as any model has left it."""
    if region.signal is None and not (region.disc and region.contrast):
        raise DprimeError(
            "Without present images a signal is inserted, so give one: an image of it, or a disc and its contrast."
        )
    size = region.size
    if not size and region.signal and region.signal.shape != version.shape:
        size = region.signal.shape[0]
    elif not size and region.disc:
        disc = region.disc / region.pixel_in_unit(version)[0]
        size = min(*version.shape, max(LEAST_SIZE, math.ceil(DIAMETERS * disc))) * region.pixel_in_unit(version)[0]
    return region.replace(size=size, learn_signal=True)


def with_signal(
    version: ImageVersion, first: ImageVersion, region: Region, mask: Stack | None, seed: int
) -> ImageVersion:
    """Its images as the absent class, and the same with the signal as the present one."""
    if region.size and not region.centres and version.places is None:
        in_pixels = region.in_pixels(first)
        size = round((in_pixels.size or 0) * (zoom := version.zoom(first)))
        width = math.ceil((in_pixels.disc or size / zoom / 2) * zoom)
        version = _with_places(version, size, list(_places(version, size, width, mask, seed)), mask)
        version.places = ((version.places + 0.5) / zoom - 0.5) * region.pixel_in_unit(first)
    elif mask:
        raise DprimeError("A mask says where signals may be put, so leave it out, or the places that you give.")
    window, absent = Window(region, version, first), version.stacks[0]
    assert window.view.signal is not None
    signal, (rows, columns) = (window.view.signal / version.slope).astype(np.float32), window.view.shape

    def read(start: int, stop: int) -> Images:
        images = absent.read(start, stop).copy()
        for image, corners in zip(images, window.corners[start:stop], strict=True):
            for top, left in corners:
                image[top : top + rows, left : left + columns] += signal
        return images

    return version.with_stacks([absent, replace(absent, name=f"{absent.name} with the signal", _read=read)])


def _with_places(version: ImageVersion, size: int, places: list[list[Numbers]], mask: Stack | None) -> ImageVersion:
    """Every image gets as many as nine in ten have room for. The others are left out."""
    counts, name = np.array([len(each) for each in places]), version.stacks[0].name
    where = f"the mask {mask.name}" if mask else "tissue"
    if not counts.any():
        raise DprimeError(f"{name} has no room for a region of {size} x {size} pixels in {where}. Give a smaller size.")
    each = int(np.quantile(counts[counts > 0], 0.1, method="lower"))
    kept = np.flatnonzero(counts >= each)
    version = version.only(kept)
    version.places = np.array([places[number][:each] for number in kept], np.float64)
    note = f"{name}: the signal was put at {each} random place{'s' * (each > 1)} in each image, within {where}."
    if left_out := len(counts) - len(kept):
        note += f" {left_out:,} of the {len(counts):,} images had no room for that, and were left out."
    version.notes = [*version.notes, note]
    return version


def _places(version: ImageVersion, size: int, width: int, mask: Stack | None, seed: int) -> Iterator[list[Numbers]]:
    """For each image, centres of regions that do not overlap. Images of the same anatomy get much the same ones."""
    stack, random = version.stacks[0], stream(seed, "places")
    allowed = _allowed(version, size, width, mask)
    order, most = random.permutation(math.prod(stack.shape)), min(MOST_IN_AN_IMAGE, -(-ENOUGH_PLACES // len(stack)))
    fits = np.zeros(stack.shape, bool)
    fits[tuple(slice(size // 2, max(0, side - size + size // 2 + 1)) for side in stack.shape)] = True
    for number in range(len(stack)):
        turned, chosen = np.roll(order, random.integers(len(order))), list[Numbers]()
        left = np.column_stack(np.unravel_index(turned[(allowed(number) & fits).ravel()[turned]][:TRIED], stack.shape))
        while len(left) and len(chosen) < most:
            chosen.append(left[0])
            left = left[np.abs(left - left[0]).max(1) >= size]
        yield chosen


def _allowed(version: ImageVersion, size: int, width: int, mask: Stack | None) -> Callable[[int], NDArray[np.bool_]]:
    """Where an image may have a signal of this `width`: wholly in the mask, or else with its region in tissue."""
    from scipy.ndimage import minimum_filter, uniform_filter

    stack = version.stacks[0]
    if mask:
        if mask.shape != stack.shape or len(mask) not in (1, len(stack)):
            raise DprimeError(
                f"The mask {mask.name} holds {len(mask)} of {mask.shape}. It must hold 1 or {len(stack)} of "
                f"{stack.shape}, as {stack.name} does."
            )
        return lambda number: minimum_filter(mask.read(number % len(mask), number % len(mask) + 1)[0] != 0, width)
    tissue = Tissue(stack, math.copysign(1, version.slope))

    def in_tissue(number: int) -> NDArray[np.bool_]:
        (within,) = tissue.within(stack.read(number, number + 1))
        return minimum_filter(within, width) & (uniform_filter(within.astype(np.float32), size) >= IN_TISSUE)

    return in_tissue
