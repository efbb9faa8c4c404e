"""Pictures of calcification clusters, 0 to 1: generated stand-ins, or the real ones from a MAT file."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from dprime.errors import DprimeError

SIZE = 200
# Specks in each of the eleven clusters: the real set's range (7 to 38) and median (14).
SPECKS = (7, 9, 10, 12, 13, 14, 17, 20, 24, 30, 38)
CLOSEST = 9.0  # pixels between two specks


def generated_clusters(seed: int = 0) -> NDArray[np.float32]:
    """Eleven stand-ins, shape (11, 200, 200), with the real clusters' sizes, brightness and spacing."""
    random = np.random.default_rng(seed)
    return np.stack([_cluster(count, random) for count in SPECKS]).astype(np.float32)


def _cluster(count: int, random: np.random.Generator) -> NDArray[np.float64]:
    y, x = np.mgrid[:SIZE, :SIZE]
    picture = np.zeros((SIZE, SIZE))
    # One speck from each quantile of size, so that a small cluster is not all large or all small specks.
    sizes = ndtri((random.permutation(count) + random.uniform(0.05, 0.95, count)) / count)
    sizes = 0.95 * sizes + random.normal(0, 0.3)  # some clusters are coarser than others
    for (row, column), size in zip(_centres(count, random), sizes, strict=True):
        diameter = 3.9 * np.exp(size * (0.49 if size > 0 else 0.35))  # at half maximum
        peak = np.clip(0.82 + 0.28 * size + random.normal(0, 0.08), 0.25, 1)
        stretch = np.sqrt(1.07 + 0.14 * np.exp(random.normal(0, 1.3)).clip(max=9))
        turned = ((x - column) + 1j * (y - row)) * np.exp(1j * random.uniform(0, np.pi))
        radius = np.hypot(turned.real / stretch, turned.imag * stretch) / (diameter / 2)
        flatness = np.clip(diameter / 2, 2, 4)
        picture = np.maximum(picture, peak * 0.5 ** np.minimum(radius**flatness, 100))
    return np.where(picture > 0.01, picture, 0)


def _centres(count: int, random: np.random.Generator) -> NDArray[np.float64]:
    spread = np.array([random.uniform(20, 36), random.uniform(34, 56)])
    centres = np.empty((0, 2))
    while len(centres) < count:
        centre = random.normal(0, spread)
        if np.abs(centre).max() < SIZE / 2 - 8 and (np.hypot(*(centres - centre).T) >= CLOSEST).all():
            centres = np.vstack([centres, centre])
    return centres + (SIZE - 1) / 2


def read_clusters(path: str) -> NDArray[np.float32]:
    """The variable `MaskMC` (rows, columns, clusters; 0 to 255) of a MAT v5 file, as (clusters, rows, columns)."""
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    try:
        variables = loadmat(path, appendmat=False)
    except (OSError, ValueError, NotImplementedError, MatReadError) as error:
        raise DprimeError(f"{path} cannot be read as a MAT v5 file: {error}") from error
    if "MaskMC" not in variables:
        found = [name for name in variables if not name.startswith("__")]
        raise DprimeError(f"{path} has no variable MaskMC, only {found}.")
    masks = np.atleast_3d(variables["MaskMC"]).astype(np.float32)
    if masks.ndim != 3 or masks.shape[0] != masks.shape[1]:
        raise DprimeError(f"MaskMC in {path} must have shape (n, n, clusters), not {masks.shape}.")
    if not (masks.min() >= 0 and 1 < masks.max() <= 255):
        raise DprimeError(f"MaskMC in {path} must span 0 to 255, not {masks.min():g} to {masks.max():g}.")
    return np.ascontiguousarray(np.moveaxis(masks, 2, 0)) / np.float32(255)
