"""A user's images, as a reader study's source."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dprime.core.chunks import Split
from dprime.errors import DprimeError
from dprime.evaluation.regions import Region, Window
from dprime.evaluation.settings import ImagesTask
from dprime.evaluation.versions import ImageVersion, Level, share_geometry
from dprime.humans.sources import Briefing, Picture, Source
from dprime.humans.study import Case


def scores_file(evaluated: Path, region: str, images: str) -> Path:
    return evaluated / f"scores.{region}.{images}.csv"


@dataclass
class FileSource(Source):
    """A case is one cut of one image, and the absent images come first. There are no validation cases."""

    window: Window
    groups: Sequence[int]  # of each case

    @classmethod
    def of_study(cls, task: ImagesTask, region: str, images: str, first: str, evaluated: Path) -> "FileSource":
        reference, version = (ImageVersion.open(name, task.versions[name]) for name in (first, images))
        if version.has_twins:
            raise DprimeError("Readers need present images that are other cases than the absent ones.")
        share_geometry([reference, version])
        scores = scores_file(evaluated, region, images)
        groups = np.loadtxt(scores, int, delimiter=",", skiprows=1, usecols=1).tolist()
        return cls(Window(Region.open(task.regions[region]), version, reference), groups)

    def cases(self, split: Split, enough: int) -> list[Case]:
        absent = self.window.version.counts[0] * self.window.cuts
        groups = self.groups if split == "test" else []
        return [Case(split, number, int(number >= absent), group) for number, group in enumerate(groups)]

    def images(self, split: Split, numbers: Sequence[int]) -> Iterator[tuple[Picture, Picture]]:
        version = self.window.version
        for number in numbers:
            index, cut = divmod(number, self.window.cuts)
            label = int(index >= version.counts[0])
            in_class = index - label * version.counts[0]
            image = self.window.cut(version.stacks[label].read(in_class, in_class + 1), index)[0, cut]
            yield image, image

    def briefing(self) -> Briefing:
        signal = self.window.view.signal
        return Briefing(signals={} if signal is None else {"The signal": signal})

    def level(self) -> Level:
        images = next(self.window.parts(0))
        return Level(float(images.mean()), float(images.std()))
