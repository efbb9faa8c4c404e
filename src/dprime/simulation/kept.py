"""Measured images that several versions start from, kept on disk so that they are simulated once."""

from collections.abc import Callable, Hashable
from tempfile import TemporaryFile
from threading import Lock

import numpy as np
import torch
from torch import Tensor

MOST_BYTES = 2**30  # a network observer may read without end. What comes later is simulated each time


class KeptImages:
    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115 (it lasts as long as the images are kept)
        self._lock, self._starts, self._end = Lock(), dict[Hashable, int](), 0

    def get(self, key: Hashable, simulate: Callable[[], Tensor]) -> Tensor:
        """Each call gives a tensor of its own, which a model may change in place."""
        with self._lock:
            if key in self._starts:
                self._file.seek(self._starts[key])
                return torch.from_numpy(np.load(self._file))
        images = simulate()
        with self._lock:
            if self._end + images.nbytes <= MOST_BYTES:
                self._starts[key] = self._file.seek(self._end)
                np.save(self._file, images.detach().numpy())
                self._end = self._file.tell()
        return images
