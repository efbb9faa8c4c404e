"""Find a phantom's inserts in a noise-free image of it."""

import math

import numpy as np

from dprime.core.arrays import Values
from dprime.errors import DprimeError
from dprime.evaluation.settings import Place
from dprime.io.stack import Stack

MOST_INSERTS = 50
FAINTEST = 2e-4  # of the image's range: 0.2 HU between air and water
LEAST_SIZE, DIAMETERS = 16, 3  # a region's side is at least this many pixels, and this many of its insert's diameters
MOST_ELONGATED = 1.6  # an insert's long axis over its short one


def find_inserts(truth: Stack, size: float | None, pixel: float | None) -> dict[str, Place]:
    """A region for each round patch that differs from the uniform body about it. They are named by their diameters."""
    from scipy import ndimage

    if len(truth) > 1:
        raise DprimeError(f"{truth.name} holds {len(truth)} images. The truth is one: choose it, as in 'PATH[middle]'.")
    image = truth.read(0, 1)[0].astype(np.float64)
    middle = image[tuple(slice(side // 4, side - side // 4) for side in image.shape)]
    level = np.median(middle)
    is_body = np.abs(image - level) <= max(FAINTEST * np.ptp(image), 6 * np.median(np.abs(middle - level)))
    patches, _ = ndimage.label(ndimage.binary_fill_holes(is_body) & ~is_body)
    boxes = ndimage.find_objects(patches)
    if not 0 < len(boxes) <= MOST_INSERTS or np.median(np.abs(middle - level)) > 1e-3 * np.ptp(image):
        raise DprimeError(
            f"{truth.name} must be a noise-free image of a uniform body with 1 to {MOST_INSERTS} inserts, but it is "
            f"not uniform, or has {len(boxes):,} patches. Give each insert's centre and disc instead."
        )
    found = [
        _as_disc(np.where(patches[box] == number, image[box] - level, 0), (box[0].start, box[1].start), truth.name)
        for number, box in enumerate(boxes, 1)
    ]
    regions: dict[str, Place] = {}
    for diameter, contrast, centre in sorted(found):
        name = f"{diameter * pixel:.3g}mm" if pixel else f"{diameter:.3g}px"
        name = f"{name}-{len(regions) + 1}" if name in regions else name
        side = size or max(LEAST_SIZE, math.ceil(DIAMETERS * diameter))
        regions[name] = Place(centres=[centre], size=side, disc=diameter, contrast=contrast)
    return regions


def _as_disc(patch: Values, corner: tuple[int, int], name: str) -> tuple[float, float, tuple[float, float]]:
    """Its diameter, contrast and centre. A pixel on its edge counts by how far it is covered."""
    peak = patch.flat[np.abs(patch).argmax()]
    contrast = float(np.median(patch[patch / peak > 0.75]))
    covered = (patch / contrast).clip(0, 1).ravel()
    points = np.indices(patch.shape).reshape(2, -1)
    centre = points @ covered / covered.sum()
    offsets = points - centre[:, None]
    short, long = np.linalg.eigvalsh(offsets * covered @ offsets.T / covered.sum() + np.eye(2) / 4)
    row, column = (round(float(at), 2) for at in centre + corner)
    if long > MOST_ELONGATED**2 * short:
        raise DprimeError(
            f"In {name}, the patch at row {row:g}, column {column:g} is not round. Give it as the signal instead."
        )
    return round(2 * math.sqrt(covered.sum() / math.pi), 2), float(f"{contrast:.4g}"), (row, column)
