"""The noise power spectrum and the signal transfer, measured in a user's regions."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dprime.core.arrays import Values
from dprime.evaluation.regions import Window
from dprime.statistics.frequencies import Rings


def frequency_rows(window: Window, means: Values, pixel: float | None) -> Iterator[dict[str, Any]]:
    """`means` has each class's mean in each cut. `pixel` is the first version's size in mm. Without it,
    lengths are in that version's pixels.
    """
    rings, counts, cuts = Rings(window.view.shape), window.version.counts, window.cuts
    side = (pixel or 1) / window.view.zoom
    noise = sum(rings.power(part - means[0]) for part in window.parts(0)) / ((counts[0] - 1) * cuts)
    measured, known = (means[1] - means[0]).mean(0), window.view.signal
    # The power that noise alone leaves in the difference of two means.
    floor = noise * measured.size * (1 / counts[0] + 1 / counts[1]) / cuts
    columns = {
        "nps": noise * side**2,
        "signal_amplitude": np.sqrt((rings.cross(measured, measured) - floor).clip(0)) * side**2,
    }
    if known is not None:
        transfer = rings.transfer(measured, known)
        errors = np.sqrt(floor / (rings.sizes * rings.cross(known, known)).clip(1e-300))
        columns |= {"transfer": transfer, "transfer_se": np.where(np.isnan(transfer), np.nan, errors)}
    for index, frequency in enumerate(rings.frequencies):
        cells = {name: None if np.isnan(values[index]) else values[index] for name, values in columns.items()}
        yield {"frequency": frequency / side, "per": "mm" if pixel else "pixel"} | cells
