"""Check that the images which readers saw are the images now in force."""

from pathlib import Path
from typing import Any

from dprime.core.progress import track
from dprime.humans.grey import looks_the_same, to_greys
from dprime.humans.sources import open_source
from dprime.humans.study import ReaderStudy
from dprime.io.records import Settings, write_record


def match_images(settings: Settings, output: Path, **inputs: Any) -> None:
    """By every scored case's truth and pixels, since settings alone do not tell a retrained restorer."""
    study, source = ReaderStudy(Path(settings["folder"])), open_source(settings, **inputs)
    scored = sorted(index for trial in study.trials for index in trial)
    numbers = [study.cases[index].number for index in scored]
    now = source.cases("test", numbers[-1] + 1)
    same = numbers[-1] < len(now) and all(now[study.cases[index].number] == study.cases[index] for index in scored)
    same = same and all(
        looks_the_same(study.image(settings["version"], index), to_greys(image, study.record["window"]))
        for index, (image, _) in zip(scored, track(source.images("test", numbers), len(scored), "images"), strict=True)
    )
    write_record(output, {"same": same})
