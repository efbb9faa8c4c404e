"""A user's own images, as a reader study's source."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dprime.chunks import Split
from dprime.evaluation.regions import Region, Window
from dprime.evaluation.versions import CLASSES, ImageVersion, Level
from dprime.formats import Settings
from dprime.readers.stacks import open_stack
from dprime.reading.sources import Briefing, Picture, Source
from dprime.reading.study import Case


def scores_file(evaluated: Path, region: str, images: str) -> Path:
    return evaluated / f"scores.{region}.{images}.csv"


@dataclass
class OwnSource(Source):
    """A case is one cut of one image, and the absent images come first. There are no validation cases."""

    window: Window
    groups: Sequence[int]  # of each case

    @classmethod
    def of_study(cls, settings: Settings, evaluated: Path) -> "OwnSource":
        def version(name: str) -> ImageVersion:
            given = dict(settings["task"]["versions"][name])
            return ImageVersion(name, [open_stack(**given.pop(each)) for each in CLASSES], **given)

        place = settings["task"]["regions"][settings["region"]]
        region = Region(**place | {"signal": place["signal"] and open_stack(**place["signal"])})
        scores = scores_file(evaluated, settings["region"], settings["images"])
        groups = np.loadtxt(scores, int, delimiter=",", skiprows=1, usecols=1).tolist()
        return cls(Window(region, version(settings["images"]), version(settings["first"])), groups)

    def cases(self, split: Split, enough: int) -> list[Case]:
        absent = self.window.version.counts[0] * len(self.window.corners)
        groups = self.groups if split == "test" else []
        return [Case(split, number, int(number >= absent), group) for number, group in enumerate(groups)]

    def images(self, split: Split, numbers: Sequence[int]) -> Iterator[tuple[Picture, Picture]]:
        version, (rows, columns) = self.window.version, self.window.view.shape
        for number in numbers:
            index, cut = divmod(number, len(self.window.corners))
            label = int(index >= version.counts[0])
            index, (top, left) = index - label * version.counts[0], self.window.corners[cut]
            image = version.grey(version.stacks[label].read(index, index + 1))[
                0, top : top + rows, left : left + columns
            ]
            yield image, image

    def briefing(self) -> Briefing:
        signal = self.window.view.signal
        return Briefing(signals={} if signal is None else {"The signal": signal})

    def level(self) -> Level:
        images = next(self.window.parts(0))
        return Level(float(images.mean()), float(images.std()))
