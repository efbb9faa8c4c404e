"""The observer whose verdict leads. It follows from the kind of task, so it is chosen before the data are seen."""

from collections.abc import Mapping

import numpy as np

from dprime.core.observer import Observer
from dprime.evaluation.observer_names import SHORT_NAMES, SHORT_NAMES_IN_SEARCH
from dprime.evaluation.regions import Window

ROUND = 0.9  # a signal is round if its means over rings hold this share of its energy
FEWEST_FOR_GABOR = 100  # images a class, for its 60 channels


def recommended_for(window: Window) -> str:
    """For a user's images. Simulated signals name theirs, by the same rule."""
    if (signal := window.view.signal) is None:
        return "dog_cho"
    rings = np.rint(np.hypot(*window.view.offsets) * window.view.zoom).astype(int).ravel()
    in_rings = (np.bincount(rings, signal.ravel()) ** 2 / np.bincount(rings).clip(1)).sum()
    is_round = in_rings >= ROUND * np.square(signal).sum()
    return "lg_cho" if is_round or min(window.version.counts) < FEWEST_FOR_GABOR else "cho"


def leading(observers: Mapping[str, Observer], recommended: str) -> str | None:
    """The name of the first of these that is of the recommended kind."""
    kinds = recommended, SHORT_NAMES.get(recommended), SHORT_NAMES_IN_SEARCH.get(recommended)
    return next((name for name, each in observers.items() if each.kind in kinds), None)
