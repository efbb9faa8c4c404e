"""`dprime evaluate`: detection on a user's own images."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from dprime.cli.options import AsJson, Column, Margin, Positive, numbers_in
from dprime.cli.printing import class_sizes, print_json, print_notes, print_results
from dprime.errors import DprimeError

TASK, VERSIONS, FILES = "The task", "Versions: give each once, or once for each version", "Reading the files"


def _option(panel: str, text: str, *names: str, metavar: str | None = None) -> Any:
    return Option(*names, help=text, rich_help_panel=panel, metavar=metavar, show_default=False)


def evaluate(
    absent: Annotated[
        list[str],
        Option(
            metavar="PATH",
            help="Images without the signal: a file, file:dataset, a folder, or folder:series.",
        ),
    ],
    present: Annotated[list[str], Option(metavar="PATH", help="Images with it. Repeat both to compare versions.")],
    observer: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="npw, npwe, lg_cho, dog_cho, cho (Gabor), rho, hotelling, resnet or file.py:name, with any settings: "
            "'lg_cho {channels: 3}'. By default npw and lg_cho, or dog_cho if the signal is not known.",
        ),
    ] = None,
    signal: Annotated[str | None, _option(TASK, "An image of the known signal.", metavar="FILE")] = None,
    disc: Annotated[float | None, _option(TASK, "Or the diameter of a disc, in pixels.")] = None,
    contrast: Annotated[float | None, _option(TASK, "The disc's contrast: negative for a dark one.")] = None,
    learn_signal: Annotated[
        bool, _option(TASK, "Learn its shape; a known one only places and sizes channels.", "--learn-signal")
    ] = False,
    centre: Annotated[
        list[str] | None,
        _option(
            TASK,
            "The region's centre, from 0. Repeat if each image has the signal at several.",
            "--centre",
            "--center",
            metavar="ROW,COLUMN",
        ),
    ] = None,
    size: Annotated[int | None, _option(TASK, "The region's side, in pixels. By default the whole image.")] = None,
    name: Annotated[list[str] | None, _option(VERSIONS, "What to call the version.")] = None,
    cases: Annotated[
        list[Path] | None, _option(VERSIONS, "A table of each image's label, and its case or its place.")
    ] = None,
    offset: Annotated[list[float] | None, _option(VERSIONS, "Grey level = slope x stored value + offset.")] = None,
    slope: Annotated[list[float] | None, _option(VERSIONS, "See --offset.")] = None,
    pixel: Annotated[list[float] | None, _option(VERSIONS, "Pixel size in mm, if the files lack it.")] = None,
    paired: Annotated[bool, Option("--paired", help="The versions show the same cases in the same order.")] = False,
    slices: Annotated[
        str | None, _option(FILES, "Which slices of each volume: a number, a range such as 10:40, middle or all.")
    ] = None,
    case_axis: Annotated[int | None, _option(FILES, "The axis that counts the cases, from 0.")] = None,
    shape: Annotated[str | None, _option(FILES, "Of one image in a headerless file.", metavar="ROWS,COLUMNS")] = None,
    dtype: Annotated[str | None, _option(FILES, "Its type, such as float32, or '>i2' for big-endian.")] = None,
    column: Column = None,
    positive: Positive = None,
    margin: Margin = 0.05,
    seed: Annotated[int, Option(help="Of the folds, and of internal noise.")] = 0,
    methods: Annotated[bool, Option("--methods", help="Print a methods paragraph too.")] = False,
    plot: Annotated[
        Path | None, Option(help="Draw the region, the signal's outline and the mean difference in this file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """How well model observers detect a signal in your images, and whether each version beats the first."""
    from dprime.evaluation.api import as_stack, evaluate
    from dprime.io.columns import Columns

    names = name or _names(absent if len({*absent}) == len(absent) else present)
    if not len(absent) == len(present) == len(names) == len({*names}):
        raise DprimeError("Give --absent, --present and any --name once for each version, and no name twice.")
    files = {"case_axis": case_axis, "dtype": dtype, "shape": shape and numbers_in("--shape", shape, int, (2, 3))}
    of_versions: dict[str, Any] = {}
    for key, values in {"cases": cases, "offset": offset, "slope": slope, "pixel": pixel}.items():
        if values and len(values) not in (1, len(names)):
            raise DprimeError(f"--{key} is given {len(values)} times, for {len(names)} versions.")
        if values:
            of_versions[key] = values[0] if len(values) == 1 else dict(zip(names, values, strict=True))
    result = evaluate(
        *(
            {each: as_stack(path, each, slices=slices, **files) for each, path in zip(names, paths, strict=True)}
            for paths in (absent, present)
        ),
        signal=signal and as_stack(signal, "signal", **files),
        disc=disc,
        contrast=contrast,
        learn_signal=learn_signal,
        centres=[numbers_in("--centre", each, float, (2,)) for each in centre or []],
        size=size,
        observers=observer or (),
        columns=Columns.from_options(column, positive).named,
        positive=positive,
        paired=paired,
        margin=margin,
        seed=seed,
        **of_versions,
    )
    print_notes(result.notes)
    if plot:
        result.plot(plot)
    if as_json:
        against = {(row["first"], row["observer"]): {"comparison": row} for row in result.comparisons}
        print_json(
            [
                {"study": "evaluate"} | row | against.get((row["images"], row["observer"]), {})
                for row in result.detection
            ]
        )
    else:
        tests = f"; {'paired' if paired else 'unpaired'} tests" if len(names) > 1 else ""
        print(f"Signal: {result.signal}")
        print(f"{class_sizes(result.detection)}; 95% intervals{tests}")
        print_results(result.detection, ["images", "observer"], result.comparisons)
    if methods:
        print(result.methods, file=sys.stderr if as_json else sys.stdout)


def _names(paths: Sequence[str]) -> list[str]:
    """The first part of the paths that tells them all apart."""
    if len(paths) == 1:
        return ["images"]
    columns = zip(*(re.split(r"[/\\:](?![^\[]*\])", path) for path in paths), strict=False)
    return list(next((column for column in columns if len({*column}) == len(paths)), paths))
