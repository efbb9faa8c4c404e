"""What a version of simulated images does to noise and to the signal, frequency by frequency."""

from dataclasses import replace

import numpy as np

from dprime.core.arrays import Values
from dprime.core.geometry import central
from dprime.simulation.images import SimulatedImages
from dprime.statistics.frequencies import Rings

TWINS = 100


def frequency_response(images: SimulatedImages) -> Values:
    """Rows of a frequency, the noise power of class 0, and the transfer from the object's signal to the image's."""
    rings, first = Rings((images.size, images.size)), images.batch("test", *images.layout("test")[0])
    absent = first.images.double().cpu().numpy()[first.labels == 0]
    noise, transfer = rings.power(absent - absent.mean(0)) / (len(absent) - 1), np.full(len(rings.sizes), np.nan)
    if images.restorer is None or images.restorer.has_twins:
        twins = next(replace(images, twin_count=TWINS).twins())
        objects = central(images.simulator.objects("train", 0, twins.shape[1], twins=True), images.size)
        transfer = rings.transfer(
            *((pair[1] - pair[0]).double().cpu().numpy() * rings.taper for pair in (twins, objects))
        )
    return np.column_stack([rings.frequencies, noise, transfer])
