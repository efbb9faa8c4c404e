"""What a version of simulated images does to noise and to the signal, frequency by frequency."""

import numpy as np
from numpy.typing import NDArray

from dprime.core.chunks import CHUNK
from dprime.core.geometry import central
from dprime.simulation.images import Version
from dprime.statistics.frequencies import Rings

TWINS = 100


def frequency_response(version: Version, test_images: int) -> NDArray[np.float64]:
    """Rows of a frequency, the noise power of class 0, and the transfer from the object's signal to the image's."""
    rings = Rings((version.crop, version.crop))
    absent = version.cases("test", 0, min(CHUNK, test_images))[0::2].double().cpu().numpy()
    noise, transfer = rings.power(absent - absent.mean(0)) / (len(absent) - 1), np.full(len(rings.sizes), np.nan)
    files = getattr(version.restorer, "parts", None)  # a restorer that runs elsewhere may have been sent no twins
    if files is None or any(part[-1] is not None for part in files):
        twins = version.twins(0, TWINS)
        objects = central(version.task.objects("train", 0, twins.shape[1], twins=True), version.crop)
        transfer = rings.transfer(
            *((pair[1] - pair[0]).double().cpu().numpy() * rings.taper for pair in (twins, objects))
        )
    return np.column_stack([rings.frequencies, noise, transfer])
