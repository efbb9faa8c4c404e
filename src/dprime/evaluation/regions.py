"""Regions of interest, and the known signal in them, on each version's own pixels."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dprime.errors import DprimeError
from dprime.evaluation.versions import ImageVersion
from dprime.observers.channels import Values, View
from dprime.readers.stacks import Images, Stack

LARGEST_REGION = 2**20  # pixels
Point = tuple[float, float]


@dataclass
class Region:
    """Lengths are in pixels of the first version, and places count from 0."""

    centres: Sequence[Point] = ()
    size: int | None = None
    signal: Stack | None = None
    disc: float | None = None
    contrast: float | None = None
    learn_signal: bool = False


class Window:
    """A region, as cut from one version."""

    def __init__(self, region: Region, version: ImageVersion, first: ImageVersion) -> None:
        self.version, zoom = version, version.zoom(first)
        self.corners, view = _layout(region, version, zoom)
        if math.prod(view.shape) > LARGEST_REGION:
            raise DprimeError(f"A region of {view.shape} is over the limit of 1024 x 1024. Give its centre and size.")
        if region.disc:
            if region.disc * zoom > min(view.shape):
                raise DprimeError(f"A disc of diameter {region.disc:g} does not fit in the region. Both are in pixels.")
            view = replace(view, signal=(region.contrast or 1) * _disc(view, region.disc))
        elif region.signal:
            corners, original = _layout(region, first, 1.0)
            signal = _signal_image(region.signal, first.shape, corners, original.shape)
            if (version.shape, self.corners) != (first.shape, corners):
                signal = _resampled(signal, corners[0], self.corners[0], view)
            # Channels belong on the signal, wherever in the region it lies.
            weights = signal**2 / (signal**2).sum()
            row, column = (float((grid * weights).sum()) for grid in np.indices(signal.shape))
            view = replace(view, signal=signal, centre=(row, column))
        self.view = view

    def parts(self, label: int) -> Iterator[Images]:
        """(images, centres, rows, columns)"""
        rows, columns = self.view.shape
        for stored in self.version.stacks[label].parts():
            cuts = [stored[:, None, top : top + rows, left : left + columns] for top, left in self.corners]
            yield self.version.grey(np.concatenate(cuts, 1) if len(cuts) > 1 else cuts[0])


def _layout(region: Region, version: ImageVersion, zoom: float) -> tuple[list[tuple[int, int]], View]:
    """Each cut's top left pixel, and the view of the first."""
    centres = [((row + 0.5) * zoom - 0.5, (column + 0.5) * zoom - 0.5) for row, column in region.centres]
    if not centres:
        row, column = ((round(side / zoom) // 2 + 0.5) * zoom - 0.5 for side in version.shape)
        centres = [(row, column)]
    if not region.size:
        shape, corners = version.shape, [(0, 0)]
    else:
        size = max(2, round(region.size * zoom))
        shape = size, size
        corners = [(math.floor(row + 0.5) - size // 2, math.floor(column + 0.5) - size // 2) for row, column in centres]
    for centre, corner in zip(centres, corners, strict=True):
        if any(
            not 0 <= at < side or not 0 <= start <= side - length
            for at, start, side, length in zip(centre, corner, version.shape, shape, strict=True)
        ):
            raise DprimeError(
                f"The region of {shape[0]} x {shape[1]} about row {centre[0]:g}, column {centre[1]:g} leaves the "
                f"images of {version.stacks[0].name}, which are {version.shape[0]} x {version.shape[1]}."
            )
    # Cuts share one template, so it lies where their centres do on average.
    row, column = np.subtract(centres, corners).mean(0).tolist()
    return corners, View(shape, (row, column), zoom=zoom)


def _disc(view: View, diameter: float) -> Values:
    """A pixel on its edge is covered in part."""
    return np.clip((diameter / 2 - np.hypot(*view.offsets)) * view.zoom + 0.5, 0, 1)


def _signal_image(
    file: Stack, whole: tuple[int, int], corners: list[tuple[int, int]], shape: tuple[int, int]
) -> Values:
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


def _resampled(signal: Values, corner: tuple[int, int], new_corner: tuple[int, int], view: View) -> Values:
    """Each new pixel is the mean over the area that it covers."""

    def overlaps(axis: int) -> Values:
        old = corner[axis] + np.arange(signal.shape[axis])
        new = (new_corner[axis] + np.arange(view.shape[axis])[:, None]) / view.zoom
        return (np.minimum(old + 1, new + 1 / view.zoom) - np.maximum(old, new)).clip(0) * view.zoom

    return overlaps(0) @ signal @ overlaps(1).T
