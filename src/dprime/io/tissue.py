"""Tell tissue from the air about it."""

import numpy as np
from numpy.typing import NDArray

from dprime.io.stack import Images, Stack

SAMPLED_IMAGES = 16
SEPARATED = 0.75  # the share of the variance that lies between two real classes. Split in two, a normal one has 0.64
PADDING = 0.01  # the share of the pixels, at the very lowest value, that shows them to be padding or masked air


class Tissue:
    """Tissue is the brighter of two clearly separate classes of grey level. If there are no such classes, all is."""

    def __init__(self, stack: Stack, sign: float = 1.0) -> None:
        numbers = np.unique(np.linspace(0, len(stack) - 1, SAMPLED_IMAGES).astype(np.intp))
        self.sign, sample = sign, sign * stack.take(numbers).read(0, len(numbers))
        lowest = sample.min()
        self.padding = lowest if (sample == lowest).mean() > PADDING else -np.inf
        smooth, is_real = self._smoothed(sample)
        self.threshold = _otsu(smooth[is_real]) if is_real.any() else np.inf

    def within(self, stored: Images) -> NDArray[np.bool_]:
        """Of images (n, rows, columns) of that stack."""
        smooth, is_real = self._smoothed(self.sign * stored)
        return is_real & (smooth > self.threshold)

    def _smoothed(self, images: Images) -> tuple[Images, NDArray[np.bool_]]:
        """The images without most of their noise, and where no padding went into that."""
        from scipy.ndimage import minimum_filter, uniform_filter

        return uniform_filter(images, (1, 5, 5)), minimum_filter(images, (1, 5, 5)) > self.padding


def _otsu(values: Images) -> float:
    """The threshold that puts most of the variance between its two classes, if that is enough to show two."""
    ranked = np.sort(values[:: max(1, len(values) // 200_000)]).astype(np.float64)
    ranked = ranked.clip(None, ranked[int(0.995 * len(ranked))])  # so that metal is no class of its own
    below = np.arange(1, len(ranked))
    between = np.cumsum(ranked - ranked.mean())[:-1] ** 2 / (below * (len(ranked) - below))
    if not len(between) or not between.max() > SEPARATED * ranked.var():
        return -np.inf
    return float(ranked[between.argmax() : between.argmax() + 2].mean())
