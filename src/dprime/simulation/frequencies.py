"""What a version of simulated images does to noise and to the signal, frequency by frequency."""

from dataclasses import replace

import numpy as np

from dprime.core.arrays import Values, as_array
from dprime.core.geometry import central
from dprime.core.image_set import ImageBatch
from dprime.simulation.images import SimulatedImages
from dprime.statistics.frequencies import Rings

TWINS = 100  # that are simulated for it, where the test cases have none
FAINT_EDGE = 0.01  # of a signal's peak


def frequency_response(images: SimulatedImages, first: ImageBatch) -> Values:
    """Rows of a frequency, the noise power of class 0, and the transfer from the object's signal to the image's.

    `first` is the first batch of test cases.
    """
    rings, absent = Rings((images.size, images.size)), as_array(first.images.double())[first.labels == 0]
    noise, transfer = rings.power(absent - absent.mean(0)) / (len(absent) - 1), np.full(len(rings.sizes), np.nan)
    if first.twins or images.restorer is None or images.restorer.has_twins:
        twins = first.images.unflatten(0, (2, -1)) if first.twins else next(replace(images, twin_count=TWINS).twins())
        if first.twins:  # a held-out signal is drawn for a whole chunk
            objects = images.simulator.objects("test", 0, twins=True).images[:, : twins.shape[1]]
        else:
            objects = images.simulator.objects("train", 0, twins.shape[1], twins=True).images
        measured, known = (as_array((pair[1] - pair[0]).double()) for pair in (twins, central(objects, images.size)))
        # A window keeps a signal that the region cuts from leaking into all frequencies. It would distort any other.
        window = rings.taper if _is_cut(known) else 1
        transfer = rings.transfer(measured * window, known * window)
    return np.column_stack([rings.frequencies, noise, transfer])


def _is_cut(signals: Values) -> bool:
    """Whether any of them reaches the edge of its image."""
    at_edges = max(np.abs(signals.take([0, -1], axis)).max() for axis in (1, 2))
    return bool(at_edges > FAINT_EDGE * np.abs(signals).max())
