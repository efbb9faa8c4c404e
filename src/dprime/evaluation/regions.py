"""Regions of interest, and the known signal in them, on each version's own pixels."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from pydantic import InstanceOf

from dprime.core.arrays import Values
from dprime.errors import DprimeError
from dprime.evaluation.settings import Place, RegionSettings
from dprime.evaluation.versions import ImageVersion, in_mm
from dprime.io.stack import Images, Stack
from dprime.observers.channels import View

LARGEST_REGION = 2**20  # pixels


class Region(Place):
    """Lengths are in pixels of the first version, or in mm, and places count from 0."""

    signal: InstanceOf[Stack] | None = None

    @classmethod
    def open(cls, settings: RegionSettings) -> "Region":
        return cls.model_validate(dict(settings) | {"signal": settings.signal and settings.signal.open()})

    def pixel_in_unit(self, first: ImageVersion) -> tuple[float, float]:
        """The height and the width of the first version's pixels, in its unit."""
        if self.unit == "pixel":
            return 1.0, 1.0
        if not first.spacing:
            raise DprimeError(
                f"Lengths in mm need the pixel size, which {first.stacks[0].name} does not state. Give it."
            )
        if (self.disc or self.size) and not math.isclose(*first.spacing, rel_tol=1e-3):
            raise DprimeError(f"The pixels are {in_mm(first.spacing)}, so give a disc and a size in pixels.")
        return first.spacing

    def in_pixels(self, first: ImageVersion) -> "Region":
        height, width = self.pixel_in_unit(first)
        return self.replace(
            centres=[(row / height, column / width) for row, column in self.centres],
            size=self.size and round(self.size / width),
            disc=self.disc and self.disc / width,
            unit="pixel",
        )


class Window:
    """A region, as cut from one version. An image has one cut for each centre, or one at a place of its own."""

    def __init__(self, region: Region, version: ImageVersion, first: ImageVersion) -> None:
        self.version, zoom = version, version.zoom(first)
        unit, region = region.pixel_in_unit(first), region.in_pixels(first)
        self.region = region
        self.has_places = version.places is not None and not region.centres
        self.corners, view = _layout(region, version, zoom, unit)  # (images, cuts, 2): top rows and left columns
        self.cuts = self.corners.shape[1]
        if math.prod(view.shape) > LARGEST_REGION:
            raise DprimeError(f"A region of {view.shape} is over the limit of 1024 x 1024. Give its centre and size.")
        if region.disc:
            if region.disc * zoom > min(view.shape):
                raise DprimeError(f"A disc of diameter {region.disc:g} does not fit in the region. Both are in pixels.")
            view = replace(view, signal=(region.contrast or 1) * _disc(view, region.disc))
        elif region.signal:
            corners, original = _layout(
                region, version if version.has_twins and version.shape == first.shape else first, 1.0, unit
            )
            whole = original.shape if self.has_places else first.shape
            signal = _signal_image(region.signal, whole, corners[0], original.shape)
            if version.shape != first.shape:
                signal = _resampled(signal, corners[0, 0], self.corners[0, 0], view)
            # Channels belong on the signal, wherever in the region it lies.
            weights = signal**2 / (signal**2).sum()
            row, column = (float((grid * weights).sum()) for grid in np.indices(signal.shape))
            view = replace(view, signal=signal, centre=(row, column))
        self.view, self.surround = view, _surround(view)
        self.removes_level = False  # whether each cut is given less the level of its own surround

    @property
    def centres(self) -> Values:
        """The rows and columns of the distinct places where the signal is looked for."""
        return np.unique(self.corners.reshape(-1, 2), axis=0).astype(np.float64) + self.view.centre

    def parts(self, label: int) -> Iterator[Images]:
        """(images, cuts, rows, columns)"""
        return (cuts for _, cuts in self.whole_and_cut(label))

    def whole_and_cut(self, label: int) -> Iterator[tuple[Images, Images]]:
        """The whole images as they are stored, and their cuts in grey levels."""
        number = label * self.version.counts[0]
        for stored in self.version.stacks[label].parts():
            cuts = self.cut(stored, number)
            if self.removes_level and (levels := self.levels(stored, cuts)) is not None:
                cuts = cuts - levels[..., None, None].astype(np.float32)
            yield stored, cuts
            number += len(stored)

    def cut(self, stored: Images, number: int) -> Images:
        """From consecutive images, of which the first has this `number` among the absent and then the present."""
        top, left = np.moveaxis(self.corners[number : number + len(stored)], -1, 0)
        if self.view.shape == self.version.shape and self.cuts == 1:
            return self.version.grey(stored[:, None])
        windows = np.lib.stride_tricks.sliding_window_view(stored, self.view.shape, axis=(1, 2))
        return self.version.grey(windows[np.arange(len(stored))[:, None], top, left])

    def levels(self, stored: Images, cuts: Images) -> Values | None:
        """The mean grey level round the signal in each cut. None if the signal fills the whole image."""
        if self.surround is not None:
            weights = (self.surround / self.surround.sum()).astype(np.float32).ravel()
            return (cuts.reshape(-1, weights.size) @ weights).reshape(cuts.shape[:2]).astype(np.float64)
        if outside := stored[0].size - cuts[0, 0].size:
            totals = self.version.grey(stored).sum((1, 2), np.float64)
            return (totals[:, None] - cuts.sum((2, 3), np.float64)) / outside
        return None


def _layout(
    region: Region, version: ImageVersion, zoom: float, unit: tuple[float, float]
) -> tuple[NDArray[np.intp], View]:
    """Each cut's top left pixel in each image, and the view of a cut."""
    if region.centres:
        given = np.array([region.centres], np.float64)
    elif version.places is None:
        given = np.array([[[round(side / zoom) // 2 for side in version.shape]]], np.float64)
    elif region.size:
        given = version.all_places() / unit
    else:
        raise DprimeError("A place for each image needs a size: the side of the region about it.")
    centres = (given + 0.5) * zoom - 0.5
    shape, corners = version.shape, np.zeros(centres.shape, np.intp)
    if region.size:
        size = max(2, round(region.size * zoom))
        shape, corners = (size, size), np.floor(centres.clip(-1e9, 1e9) + 0.5).astype(np.intp) - size // 2
        if zoom != 1:  # rounding to other pixels must not push out a region that touches the edge
            inside = corners.clip(0, np.subtract(version.shape, size).clip(0))
            corners = np.where(np.abs(inside - corners) <= math.ceil(zoom / 2), inside, corners)
    leaves = (centres < 0) | (centres >= version.shape) | (corners < 0) | (corners + shape > version.shape)
    for row, column in centres[leaves.any(-1)][:1]:
        raise DprimeError(
            f"The region of {shape[0]} x {shape[1]} about row {row:g}, column {column:g} leaves the images of "
            f"{version.stacks[0].name}, which are {version.shape[0]} x {version.shape[1]}."
        )
    # Cuts share one template, so it lies where their centres do on average.
    row, column = (centres - corners).mean((0, 1)).tolist()
    view = View(shape, (row, column), zoom=zoom, spacing=version.spacing)
    return np.broadcast_to(corners, (sum(version.counts), *corners.shape[1:])), view


def _surround(view: View) -> NDArray[np.bool_] | None:
    """The half of the region that is furthest from the signal. None if the signal leaves too little of that free."""
    distances = np.hypot(*view.offsets)
    is_far = distances >= np.median(distances)
    if view.signal is not None:
        is_far &= np.abs(view.signal) <= 0.01 * np.abs(view.signal).max()
    return is_far if is_far.mean() >= 0.2 else None


def _disc(view: View, diameter: float) -> Values:
    """A pixel on its edge is covered in part."""
    return np.clip((diameter / 2 - np.hypot(*view.offsets)) * view.zoom + 0.5, 0, 1)


def _signal_image(file: Stack, whole: tuple[int, int], corners: NDArray[np.intp], shape: tuple[int, int]) -> Values:
    if len(file) > 1 or file.shape not in (whole, shape):
        raise DprimeError(
            f"{file.name} holds {len(file)} of {file.shape}. The signal must be one image of "
            f"{' or '.join(map(str, dict.fromkeys([whole, shape])))}."
        )
    signal = file.read(0, 1)[0].astype(np.float64)
    if file.shape != shape:
        signal = np.mean([signal[top : top + shape[0], left : left + shape[1]] for top, left in corners], 0)
    # A noise-free phantom shows the signal on a level background, which is no part of it.
    level = np.median(np.concatenate([signal[0], signal[-1], signal[:, 0], signal[:, -1]]))
    if abs(level) > np.ptp(signal) or (signal == level).mean() > 0.5:
        signal = signal - level
    if not signal.any():
        raise DprimeError(f"{file.name} shows no signal in the region.")
    return signal


def _resampled(signal: Values, corner: NDArray[np.intp], new_corner: NDArray[np.intp], view: View) -> Values:
    """Each new pixel is the mean over the area that it covers."""

    def overlaps(axis: int) -> Values:
        old = corner[axis] + np.arange(signal.shape[axis])
        new = (new_corner[axis] + np.arange(view.shape[axis])[:, None]) / view.zoom
        return (np.minimum(old + 1, new + 1 / view.zoom) - np.maximum(old, new)).clip(0) * view.zoom

    return overlaps(0) @ signal @ overlaps(1).T
