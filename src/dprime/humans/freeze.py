"""Make a reader study: choose its cases and its grey window, and write every image that will be shown."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from dprime.core.progress import track
from dprime.errors import DprimeError
from dprime.humans.answers import sync
from dprime.humans.grey import as_png, looks_the_same, to_greys
from dprime.humans.order import paired, shuffled
from dprime.humans.sources import Briefing, Picture, Source
from dprime.humans.study import Case, Method, ReaderStudy, image_path
from dprime.io.records import Settings, write_record

CASES, PRACTICE = 300, 20  # the search paper's readers had 300 trials
SPARE = 40  # cases that set the window
WINDOW = (0.001, 0.999)  # quantiles of their pixels
ROOM = 0.1  # of that range, added at each end: the scored cases are others, and a lesion must not be lost in white
EXAMPLE = 320  # display pixels a side, of the instructions' pictures
LARGEST_SIDE = 8192  # display pixels; some browsers draw nothing on a larger canvas


@dataclass(frozen=True)
class Design:
    method: Method = "yes-no"
    cases: int | None = None  # of both classes together
    practice: int | None = None
    window: tuple[float, float] | None = None
    zoom: int | None = None
    seed: int = 0


def freeze(folder: Path, versions: Sequence[tuple[Settings, Source]], design: Design, origin: Settings) -> None:
    """`versions` share their cases. Each is described, with its `name`. The folder appears only once it is whole."""
    sources = [source for _, source in versions]
    briefing = sources[0].briefing()
    scored, spare = _choose(sources[0], design)
    for about, source in versions[1:]:
        if not source.has(scored):
            raise DprimeError(
                f"{about['name']} has other cases than {versions[0][0]['name']}. Versions that are read together "
                "must have the same cases, in the same order: choose by --images."
            )
    example = next(case for case in spare if case.label)
    practice = _trials(
        _balanced([case for case in spare if case != example], design.practice, PRACTICE, "--practice"), design
    )
    trials = _trials(scored, design)
    for label in (0, 1):
        if len({cluster for cases, cluster in trials if any(case.label == label for case in cases)}) < 2:
            raise DprimeError(
                "These cases come from too few independent groups, such as phantoms, for an interval: it needs 2 in "
                "each class, or 4 in forced choice."
            )
    cases = sorted((case for each, _ in practice + trials for case in each), key=lambda case: (case.split, case.number))
    index, window = (
        {(case.split, case.number): at for at, case in enumerate(cases)},
        design.window or _window(sources, spare),
    )

    _, picture, _ = next(_images(sources[0], [example]))
    zoom = design.zoom or (1 if briefing.localise else min(8, max(1, 512 // max(picture.shape))))
    if zoom * max(picture.shape) > LARGEST_SIDE:
        raise DprimeError(
            f"Images of {picture.shape} at zoom {zoom} are over the limit of {LARGEST_SIDE} pixels a side."
        )

    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        (draft := Path(scratch, "study")).joinpath("images").mkdir(parents=True)
        described = []
        for version, (about, source) in enumerate(versions):
            hashes, clipped = [], 0.0
            for at, (_, image, searched) in enumerate(track(_images(source, cases), len(cases), about["name"])):
                if image.shape != picture.shape:
                    raise DprimeError(
                        f"{about['name']} has an image of {image.shape}, and another is {picture.shape}. Readers "
                        "would tell them apart by their size."
                    )
                image_path(draft, version, at).write_bytes(png := as_png(to_greys(image, window)))
                hashes.append(hashlib.sha256(png).hexdigest())
                clipped += float(((searched < window[0]) | (searched > window[1])).mean()) / len(cases)
            described.append(about | {"clipped": clipped, "sha256": hashes})
        if not briefing.signals:
            briefing.signals = _mean_difference(sources[0], spare)
        write_record(
            draft,
            origin
            | {key: getattr(briefing, key) for key in ("question", "classes", "localise", "pixels_per_degree")}
            | {"asked": asdict(design), "method": design.method, "seed": design.seed}
            | {"window": window, "zoom": zoom, "shape": picture.shape}
            | {
                "examples": _examples(draft, briefing, example, picture, window, zoom),
                "versions": described,
                "cases": [asdict(case) for case in cases],
                "practice": [[index[case.split, case.number] for case in each] for each, _ in practice],
                "trials": [[index[case.split, case.number] for case in each] for each, _ in trials],
                "clusters": np.unique([cluster for _, cluster in trials], return_inverse=True)[1].tolist(),
            },
        )
        sync(*draft.rglob("*"), draft)
        draft.rename(folder)
    sync(folder.parent)


def is_frozen_from(study: ReaderStudy, sources: Sequence[Source]) -> bool:
    """Whether these versions of some files give the images that the study shows."""
    if len(sources) != len(study.versions) or not all(source.has(study.cases) for source in sources):
        return False
    return all(
        looks_the_same(study.image(version, at), to_greys(image, study.record["window"]))
        for version, source in enumerate(sources)
        for at, (_, image, _) in enumerate(_images(source, study.cases))
    )


def _choose(source: Source, design: Design) -> tuple[list[Case], list[Case]]:
    """The scored cases, and others for practice, the example and the window. Those are validation cases, if any."""
    wanted = max(SPARE, (design.practice or 0) + 2)
    test = shuffled(source.cases("test", design.cases or CASES), design.seed, "test")
    spare = shuffled(source.cases("validation", wanted), design.seed, "validation")
    if not spare:
        fewest = min(sum(case.label == label for case in test) for label in (0, 1))
        if fewest < 3:
            raise DprimeError(f"A reader study needs 3 images or more of each class, and one class has {fewest}.")
        practice = min(PRACTICE, fewest // 10 * 2) if design.practice is None else design.practice
        spare = _balanced(test, practice + 2, 0, "--practice, with 2 for the example,")
        test = [case for case in test if case not in spare]
    return _balanced(test, design.cases, CASES, "--cases"), _balanced(spare, None, wanted, "")


def _balanced(cases: list[Case], asked: int | None, default: int, option: str) -> list[Case]:
    """The first of each class, equally many."""
    classes = [[case for case in cases if case.label == label] for label in (0, 1)]
    most = 2 * min(map(len, classes))
    if asked and asked > most:
        raise DprimeError(f"{option} asks for {asked} cases, and only {most} can be had with half in each class.")
    return [case for each in classes for case in each[: min(most, default if asked is None else asked) // 2]]


def _trials(cases: list[Case], design: Design) -> list[tuple[list[Case], int]]:
    """Each with its cluster."""
    if design.method == "2afc":
        return [([absent, present], cluster) for absent, present, cluster in paired(cases)]
    return [([case], case.group) for case in cases]


def _images(source: Source, cases: Sequence[Case]) -> Iterator[tuple[Case, Picture, Picture]]:
    """In order of split and number."""
    for split in ("test", "validation"):
        of_split = sorted((case for case in cases if case.split == split), key=lambda case: case.number)
        for case, images in zip(of_split, source.images(split, [case.number for case in of_split]), strict=True):
            yield case, *images


def _window(sources: Sequence[Source], cases: Sequence[Case]) -> tuple[float, float]:
    """From every version's pixels together."""
    random = np.random.default_rng(0)
    pixels = [random.choice(each.ravel(), 20_000) for source in sources for *_, each in _images(source, cases)]
    low, high = np.quantile(np.concatenate(pixels), WINDOW).tolist()
    if not low < high:
        raise DprimeError(f"Nearly every pixel is {low:g}, so the images suggest no grey window. Give --window.")
    return low - ROOM * (high - low), high + ROOM * (high - low)


def _mean_difference(source: Source, cases: Sequence[Case]) -> dict[str, Picture]:
    """Where the signal is not known. The classes are equally large."""
    total = sum((2.0 * case.label - 1) * image for case, image, _ in _images(source, cases))
    return {f"The mean difference between the classes, in {len(cases)} images": np.asarray(total)}


def _examples(
    folder: Path, briefing: Briefing, case: Case, image: Picture, window: Sequence[float], zoom: int
) -> list[Settings]:
    """The signals alone, in greys of their own, and then a case as trials show it."""
    radius = math.ceil(max(EXAMPLE / zoom / 2, 1.5 * case.tolerance)) if briefing.localise else max(image.shape)

    def about(picture: Picture, centre: Sequence[int]) -> tuple[Picture, list[int]]:
        top, left = (
            max(0, min(at - radius, size - 2 * radius)) for at, size in zip(centre, picture.shape, strict=True)
        )
        return picture[top : top + 2 * radius, left : left + 2 * radius], [centre[0] - top, centre[1] - left]

    shown: list[tuple[Settings, Picture, Sequence[float]]] = []
    for caption, signal in briefing.signals.items():
        part = about(signal, [size // 2 for size in signal.shape])[0]
        level, span = float(np.median(part)), float(np.abs(part - np.median(part)).max()) or 1.0
        shown.append(({"caption": f"{caption} (contrast raised)"}, part, (level - span, level + span)))
    part, location = about(image, case.location or [0, 0])
    circle = {"location": location, "tolerance": case.tolerance} if case.location else {}
    shown.append(({"caption": f"An example with {briefing.classes[1]}, as in a trial"} | circle, part, window))
    for number, (_, picture, greys) in enumerate(shown):
        (folder / "images" / f"example-{number}.png").write_bytes(as_png(to_greys(picture, greys)))
    return [described for described, *_ in shown]
