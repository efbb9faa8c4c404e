"""A search task's cases, rendered as the model observers met them at the reference amplitude."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from dprime.core.chunks import Split
from dprime.humans.sources import Briefing, Picture, Source
from dprime.humans.study import Case
from dprime.io.store import Store
from dprime.objects.search_cases import Cases
from dprime.observers.spectra import Spectra
from dprime.observers.trials import HIT_SLACK
from dprime.simulation.search_images import SearchImages


class SearchSource(Source):
    def __init__(self, version: SearchImages, folder: Path, pixels_per_degree: float | None) -> None:
        """`folder` is the version's store."""
        self.version, self.simulator, self.folder = version, version.simulator, folder
        self.pixels_per_degree = pixels_per_degree

    def cases(self, split: Split, enough: int) -> list[Case]:
        found: list[Case] = []
        for _, first, cases in self._chunks(split):
            tolerances = (self.version.radii[cases.kinds] + HIT_SLACK).tolist()
            for place, (present, group) in enumerate(zip(cases.present.tolist(), cases.groups.tolist(), strict=True)):
                lesion = (cases.locations[place].tolist(), tolerances[place]) if present else (None, 0)
                found.append(Case(split, first + place, int(present), group, *lesion))
            if len(found) >= enough and not self.simulator.stored[split]:
                break
        return found

    def images(self, split: Split, numbers: Sequence[int]) -> Iterator[tuple[Picture, Picture]]:
        for chunk, first, cases in self._chunks(split) if numbers else ():
            if places := [number - first for number in numbers if 0 <= number - first < len(cases.kinds)]:
                images = self.version.images(cases.objects(), split, chunk, only=torch.tensor(places)).cpu().numpy()
                searched = cases.regions.mask(torch.device("cpu"))[places].numpy()
                yield from ((image, image[mask]) for image, mask in zip(images, searched, strict=True))
            if first + len(cases.kinds) > numbers[-1]:
                return

    def briefing(self) -> Briefing:
        names = list(self.simulator.lesions)
        signals = {
            f"The {name}": signal.numpy() for name, signal in zip(names, Spectra.load(self.folder).signals, strict=True)
        }
        what = " or ".join(f"a {name}" for name in names)
        return Briefing(f"Is there {what}?", ("no lesion", what), signals, True, self.pixels_per_degree)

    def is_as_scored(self) -> bool:
        """A GPU draws other noise than a CPU. The version's store has its first case with a lesion, to tell by."""
        chunk, _, cases = next(each for each in self._chunks("test", 10**6) if each[2].present.any())
        image = self.version.images(cases.objects(), "test", chunk, only=cases.present.nonzero()[0])[0].cpu().numpy()
        stored = Store(self.folder).read("examples")[0]
        return bool(np.abs(image - stored).mean() < 1e-4 * stored.std())

    def _chunks(self, split: Split, count: int | None = None) -> Iterator[tuple[int, int, Cases]]:
        """Each with the number of its first case."""
        first = 0
        for chunk, size in self.version.layout(split, count):
            cases = self.version.cases(split, chunk, size)
            yield chunk, first, cases
            first += len(cases.kinds)
