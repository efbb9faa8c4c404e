"""From a task's values to the 256 greys of a display."""

import io
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dprime.humans.sources import Picture

Greys = NDArray[np.uint8]


def to_greys(image: Picture, window: Sequence[float]) -> Greys:
    low, high = window
    return ((image.astype(np.float64) - low) * (255 / (high - low))).round().clip(0, 255).astype(np.uint8)


def as_png(greys: Greys) -> bytes:
    """Not compressed: a smoother version's file would be smaller, and give it away."""
    Image.fromarray(greys).save(file := io.BytesIO(), "PNG", compress_level=0)
    return file.getvalue()


def looks_the_same(png: bytes, greys: Greys) -> bool:
    """But for rounding, which differs between processors: one pixel in a hundred may be off by one grey."""
    shown = np.asarray(Image.open(io.BytesIO(png)), np.int16)
    if shown.shape != greys.shape:
        return False
    errors = np.abs(shown - greys)
    return bool(errors.max() <= 1 and errors.mean() <= 0.01)
