"""Arrays in picture formats: PNG and TIFF."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from dprime.errors import DprimeError
from dprime.io.arrays import Array, Index, grey

MILLIMETRES = {"nm": 1e-6, "um": 1e-3, "µm": 1e-3, "\\u00B5m": 1e-3, "micron": 1e-3, "mm": 1.0, "cm": 10.0}
RIGHT, LEFT, DOWN, UP = (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)
# For each value of TIFF's Orientation tag but the usual one: the way that the row and the column number grow.
TIFF_ORIENTATIONS = {
    2: (DOWN, LEFT),
    3: (UP, LEFT),
    4: (UP, RIGHT),
    5: (RIGHT, DOWN),
    6: (LEFT, DOWN),
    7: (LEFT, UP),
    8: (RIGHT, UP),
}


def png(path: Path, dataset: str | None) -> Array:
    from imagecodecs import png_decode
    from PIL import Image

    def read(index: Index) -> Any:
        values = png_decode(path.read_bytes())  # Pillow would cut 16 bits to 8 where there are several channels
        return grey(values) if values.ndim == 3 else values

    with Image.open(path) as image:
        if getattr(image, "is_animated", False):
            raise DprimeError("it is an animation. Save its frames as a folder of pictures, or as a TIFF file.")
        return Array(image.size[::-1], read)


def tiff(path: Path, dataset: str | None) -> Array:
    """The images on all pages, however many calls it took to write them."""
    import tifffile

    with _broken_pages_refused(), tifffile.TiffFile(path) as file:
        pages, all_series, first = len(file.pages), file.series, file.pages.first
        is_colour = _is_colour(file, first)
        spacing, calibration = _spacing(file, first), file.imagej_metadata or {}
        _check_palette(first)
        orientation = first.tags.valueof("Orientation", 1)
        for series in all_series:
            if series.keyframe.shape != first.shape:
                raise DprimeError(f"it has pages of {first.shape} and of {series.keyframe.shape}.")
            if sum(size > 1 for size in series.shape) - is_colour > 3:
                raise DprimeError(f"its shape is {series.shape}, which is not a set of 2D images with one channel.")
    size = first.imagelength, first.imagewidth
    on_a_page = 1 if is_colour else first.size // math.prod(size)
    # ImageJ describes only the first page of a very large stack.
    is_one_block = all_series[0].is_truncated
    count = (all_series[0].size // first.size if is_one_block else pages) * on_a_page
    whole = cache(lambda: tifffile.imread(path).reshape(-1, *first.shape))

    def read_pages(numbers: range) -> Any:
        if is_one_block:
            return whole()[numbers.start : numbers.stop]
        file.filehandle.open()  # only while it is read: a folder may hold more files than can be open at once
        try:
            return np.stack([file.pages[number].asarray() for number in numbers])
        finally:
            file.filehandle.close()

    def read(index: Index) -> Any:
        wanted = range(count)[index[0]]
        values = read_pages(range(wanted.start // on_a_page, math.ceil(wanted.stop / on_a_page)))
        if "S" in first.axes:
            values = np.moveaxis(values, 1 + first.axes.index("S"), -1 if is_colour else 1)
        images = (grey(values) if is_colour else values).reshape(-1, *size)
        skipped = wanted.start % on_a_page
        return _grey_levels(images[skipped : skipped + len(wanted), *index[1:]], first, calibration)

    directions = ((0, 0, 1), *TIFF_ORIENTATIONS[orientation]) if orientation in TIFF_ORIENTATIONS else ()
    return Array((count, *size), read, "first", spacing, directions)


@contextmanager
def _broken_pages_refused() -> Iterator[None]:
    """tifffile only logs a broken chain of pages, and goes on with the pages before the break."""

    def refuse(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.ERROR:
            raise OSError(record.getMessage())
        return False

    logging.getLogger("tifffile").addFilter(refuse)
    try:
        yield
    finally:
        logging.getLogger("tifffile").removeFilter(refuse)


def _is_colour(file: Any, page: Any) -> bool:
    """tifffile writes a set of three or four images as the planes of one colour picture, unless told otherwise."""
    if page.axes == "SYX" and file.is_shaped:
        planes = page.asarray()
        return np.array_equal(planes[0], planes[1])
    return "S" in page.axes


def _check_palette(page: Any) -> None:
    """A palette may be the grey levels or only a way to show them. It leaves no doubt if it is a plain grey ramp."""
    if page.photometric.name == "PALETTE":
        steps = np.diff(page.colormap.astype(int))
        if (page.colormap != page.colormap[0]).any() or np.ptp(steps) > 1 or steps.min() <= 0:
            raise DprimeError("its values are indices into a palette. Save the grey values themselves.")


def _grey_levels(values: Any, page: Any, calibration: dict[str, Any]) -> Any:
    """The levels that the stored values stand for, higher for brighter."""
    if "cf" in calibration:  # ImageJ keeps signed and calibrated images as unsigned values and a function
        if calibration["cf"] != 0:
            raise DprimeError("its ImageJ calibration is not a straight line. Save it from ImageJ as 32-bit.")
        return calibration["c0"] + calibration["c1"] * values.astype(np.float64)
    if page.photometric.name == "MINISWHITE":
        if values.dtype.kind not in "bu":
            raise DprimeError("it shows its lowest value as white (MinIsWhite). Save it as MinIsBlack.")
        return 2**page.bitspersample - 1 - values.astype(np.int64)
    return values


def _spacing(file: Any, page: Any) -> tuple[float, ...]:
    """In mm, as OME-TIFF, ImageJ or the resolution tags state it. Dots per inch are for printers, and do not count."""
    from tifffile import xml2dict

    if file.is_ome:
        images = xml2dict(file.ome_metadata)["OME"]["Image"]
        pixels = (images[0] if isinstance(images, list) else images)["Pixels"]
        sizes = [(pixels.get(f"PhysicalSize{axis}"), pixels.get(f"PhysicalSize{axis}Unit", "µm")) for axis in "YX"]
    else:
        unit = "cm" if page.resolutionunit == 3 else (file.imagej_metadata or {}).get("unit")
        sizes = [(1 / dots if dots else None, unit) for dots in page.resolution[::-1]]
    if all(size and unit in MILLIMETRES for size, unit in sizes):
        return (math.nan, *(size * MILLIMETRES[unit] for size, unit in sizes))
    return ()
