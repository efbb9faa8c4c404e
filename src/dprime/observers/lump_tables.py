"""All that the likelihood of a lumpy background needs, as tables over a fine grid of places.

The likelihood depends on lumps only through their overlaps with each other, with the signal and with the measurement.
A lump's image is a product of two profiles, so these are small tables, and a step of a chain touches no pixel.
"""

import math
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from dprime.core.system import System
from dprime.core.task import Objects, Task
from dprime.observers.ideal import NoIdeal

COARSEST = 1.3  # the grid's step, in SDs of the place of a single lump. A sum over such a grid equals the integral
MOST_PLACES = 512  # along an axis


class LumpTables:
    """Everything is in SDs of the noise. A place is two indices, and the index `nowhere` stands for no lump."""

    def __init__(self, task: Task, system: System) -> None:
        background: Any = task.background
        self.mean_count, self.size, self.noise_sd = background.lumps, background.size, system.white_noise_sd or 0.0
        certainty = abs(background.height) / self.noise_sd * math.sqrt(math.pi / 2) / system.grid  # 1 / a place's SD
        self.per_pixel = max(math.ceil(certainty / COARSEST), math.ceil(2 / background.sd))
        self.nowhere, self.lump_sd = self.size * self.per_pixel, background.sd * self.per_pixel
        if self.nowhere > MOST_PLACES:
            raise NoIdeal("No ideal observer is known for this task, since the lumps are too clear for chains to mix.")

        def measured(images: Tensor) -> Tensor:
            return system.expected(Objects.of(images))[:, 0]

        places = torch.cat([(torch.arange(self.nowhere) + 0.5) / self.per_pixel - 0.5, torch.tensor([torch.inf])])
        self.profiles = measured(background.profiles(places)[:, :, None].expand(-1, -1, self.size))[:, :, 0]
        self.height, flat = background.height / self.noise_sd, torch.full((2, self.size, self.size), background.level)
        absent, present = measured(task.signal.insert(flat, torch.arange(2), torch.Generator())) / self.noise_sd
        self.absent, self.signal = absent, present - absent
        # The overlap of two lumps is the product of this for their rows and for their columns.
        self.overlaps = (abs(self.height) * self.profiles @ self.profiles.T).numpy()
        self.with_signal = self._with_lumps(self.signal[None])[0].numpy()

    def of_measurements(self, measurements: Tensor) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """For each: the log likelihood that one lump alone adds at each place, and the log ratio without any lump."""
        images, alone = (
            measurements[:, 0].cpu() / self.noise_sd - self.absent,
            torch.from_numpy(self.overlaps).diagonal(),
        )
        gains = self._with_lumps(images) - alone[:, None] * alone / 2
        return gains.numpy(), (((images - self.signal / 2) * self.signal).sum((1, 2))).numpy()

    def indices(self, places: Tensor) -> NDArray[np.intp]:
        """Of the grid's points nearest to places in pixels. One at infinity is nowhere."""
        steps = ((places.cpu() + 0.5) * self.per_pixel).floor().clamp(0, self.nowhere - 1)
        return steps.where(places.cpu().isfinite(), self.nowhere).long().numpy()

    def _with_lumps(self, images: Tensor) -> Tensor:
        return self.height * self.profiles @ images @ self.profiles.T
