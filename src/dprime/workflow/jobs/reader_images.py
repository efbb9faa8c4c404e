"""Check that the images which readers saw are the images now in force."""

from functools import partial
from pathlib import Path
from typing import Any

from dprime.core.chunks import Split
from dprime.core.progress import track
from dprime.humans.file_source import FileSource
from dprime.humans.grey import looks_the_same, to_greys
from dprime.humans.sources import Picture, Source, StoredSource
from dprime.humans.study import ReaderStudy
from dprime.io.records import Settings, write_record


def open_source(
    *,
    images: Path,
    search: Settings | None = None,
    files: Settings | None = None,
    simulated: Settings | None = None,
    **inputs: Any,
) -> Source:
    """The arguments are the settings and inputs of a step of `readings.versions_of`."""
    if search:
        from dprime.humans.search_source import SearchSource  # with torch, which the others can do without
        from dprime.workflow.jobs.search_images import open_search_version

        version = open_search_version(search["counts"], search["simulation"], search["resolution"], hr=images, **inputs)
        return SearchSource(version, images, search["pixels_per_degree"])
    if files:
        return FileSource.of_study(**files, evaluated=images)
    return StoredSource(images, partial(_simulate, simulated | inputs) if simulated else None)


def _simulate(version: Settings, split: Split, chunk: int) -> Picture:
    from dprime.workflow.jobs.inputs import open_version

    return open_version({}, **version).batch(split, chunk).images.cpu().numpy()


def match_images(output: Path, *, folder: str, identity: str, version: int, **source_arguments: Any) -> None:
    """By every scored case's truth and pixels, since settings alone do not tell a retrained restorer."""
    study, source = ReaderStudy(Path(folder)), open_source(**source_arguments)
    scored = sorted(index for trial in study.trials for index in trial)
    numbers = [study.cases[index].number for index in scored]
    same = source.has([study.cases[index] for index in scored]) and all(
        looks_the_same(study.image(version, index), to_greys(image, study.record["window"]))
        for index, (image, _) in zip(scored, track(source.images("test", numbers), len(scored), "images"), strict=True)
    )
    write_record(output, {"same": same})
