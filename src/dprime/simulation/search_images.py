"""One version (hr, lr or restored) of a search task's images."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from torch import Tensor

from dprime.core.chunks import Split
from dprime.core.devices import best_device
from dprime.io.records import Settings, read_record
from dprime.restorers.inference import restore
from dprime.restorers.network import Restorer
from dprime.simulation.search_simulator import SearchTask
from dprime.training.weights import load_network


@dataclass
class SearchVersion:
    task: SearchTask
    resolution: str
    restorer: Restorer | None = None

    @classmethod
    def open(
        cls, settings: Settings, backgrounds: Sequence[Path], amplitudes: Path | None, restorer: Path | None = None
    ) -> "SearchVersion":
        """`amplitudes` is the folder of any measured version: each records the lesions' reference amplitudes."""
        task = SearchTask(settings["task"], best_device(), backgrounds, settings["repeat"])
        if amplitudes:
            task.amplitudes = read_record(amplitudes)["amplitudes"]
        return cls(task, settings["resolution"], load_network(restorer, task.device) if restorer else None)

    @property
    def is_affine(self) -> bool:
        """Whether images are a fixed part plus the lesion's amplitude times another."""
        return self.restorer is None and self.task.system.sigma_p == 0

    def images(
        self, objects: Tensor, split: Split, chunk: int, *, draw: int = 0, only: Tensor | slice = slice(None)
    ) -> Tensor:
        """Noise is drawn for all the `objects`, so that it does not depend on which are wanted."""
        resolution = self.restorer.takes if self.restorer else self.resolution
        measured = self.task.measure(objects, resolution, split, chunk, draw)[only]
        return restore(self.restorer, measured) if self.restorer else measured
