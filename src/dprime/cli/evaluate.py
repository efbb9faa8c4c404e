"""`dprime evaluate`: detection on a user's own images."""

import re
import sys
from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from dprime.cli.options import AsJson, Column, Margin, Positive, numbers_in
from dprime.cli.printing import Rows, class_sizes, print_json, print_notes, print_results, print_savings
from dprime.errors import DprimeError

TASK, VERSIONS, FILES = "The task", "Versions: give each once, or once for each version", "Reading the files"
CONDITION = "observer", "region", "dose"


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
    present: Annotated[
        list[str] | None,
        Option(metavar="PATH", help="Images with it. Repeat both to compare versions. Without any, it is inserted."),
    ] = None,
    model: Annotated[
        list[str] | None,
        Option(
            metavar="SOURCE",
            help="Restores the first version, and is judged: file.py:name, a .pt2 or .onnx file, or gaussian, with any "
            "settings: 'net.py:Net {weights: net.pt}'.",
        ),
    ] = None,
    observer: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="npw, npwe, lg_cho, dog_cho, cho (Gabor), rho, hotelling, resnet or file.py:name, with any settings: "
            "'lg_cho {channels: 3}'. By default, the one recommended for the signal, and npw if that is known.",
        ),
    ] = None,
    signal: Annotated[str | None, _option(TASK, "An image of the known signal.", metavar="FILE")] = None,
    disc: Annotated[float | None, _option(TASK, "Or the diameter of a disc.")] = None,
    contrast: Annotated[float | None, _option(TASK, "The disc's contrast: negative for a dark one.")] = None,
    truth: Annotated[
        str | None, _option(TASK, "Or a noise-free image of a phantom, in which the inserts are found.", metavar="FILE")
    ] = None,
    mask: Annotated[
        str | None, _option(TASK, "Where an inserted signal may lie. By default, in any tissue.", metavar="PATH")
    ] = None,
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
    size: Annotated[float | None, _option(TASK, "The region's side. By default the whole image.")] = None,
    unit: Annotated[str, _option(TASK, "Of places, the size and the disc: pixel, the default, or mm.")] = "pixel",
    name: Annotated[list[str] | None, _option(VERSIONS, "What to call the version. Its doses share a name.")] = None,
    dose: Annotated[list[float] | None, _option(VERSIONS, "In any unit. Versions are compared at equal dose.")] = None,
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
        Path | None, Option(help="Draw d' against the dose in this file or, with one dose or none, the regions.")
    ] = None,
    plot_regions: Annotated[
        Path | None, Option(help="Draw each region, the signal's outline and the mean difference in this file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """How well model observers detect a signal in your images, and whether each version beats the first."""
    from dprime.evaluation.answer import as_text, percent_level
    from dprime.evaluation.api import as_stack, evaluate
    from dprime.io.columns import Columns

    names = _version_keys(absent, present or absent, name, dose)
    files = {"case_axis": case_axis, "dtype": dtype, "shape": shape and numbers_in("--shape", shape, int, (2, 3))}
    of_versions: dict[str, Any] = {}
    for key, values in {"cases": cases, "offset": offset, "slope": slope, "pixel": pixel}.items():
        if values and len(values) not in (1, len(names)):
            raise DprimeError(f"--{key} is given {len(values)} times, for {len(names)} versions.")
        if values:
            of_versions[key] = values[0] if len(values) == 1 else dict(zip(names, values, strict=True))
    result = evaluate(
        *(
            {each: as_stack(path, str(each), slices=slices, **files) for each, path in zip(names, paths, strict=True)}
            for paths in (absent, present)
            if paths
        ),
        signal=signal and as_stack(signal, "signal", **files),
        truth=truth and as_stack(truth, "truth"),
        mask=mask and as_stack(mask, "mask", slices=slices, case_axis=case_axis),
        model=model,
        unit=unit,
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
    if plot_regions:
        result.plot(plot_regions, regions=True)
    if as_json:
        print_json([_json_row(row, result.comparisons, result.doses) for row in result.detection])
    else:
        kinds = dict.fromkeys("paired" if row["paired"] else "unpaired" for row in result.comparisons)
        for signal_used in result.signal.split("; ") if truth else [result.signal]:
            print(f"Signal: {signal_used}")
        tests = ""
        if kinds:
            tests = f"; {' and '.join(kinds)} tests, with {percent_level(as_text(result.comparisons))}% intervals"
        print(f"{class_sizes(result.detection)}; 95% intervals{tests}")
        keys = [key for key in ("images", "region", "dose", "observer") if key in result.detection[0]]
        print_results(result.detection, keys, result.comparisons)
        print_savings(result.doses)
    if methods:
        print(f"\n{result.methods}", file=sys.stderr if as_json else sys.stdout)
    if not as_json:
        print(f"\n{result.answer}")


def _version_keys(
    absent: Sequence[str], present: Sequence[str], names: Sequence[str] | None, doses: Sequence[float] | None
) -> list[Any]:
    """Each version's name, or its name and its dose."""
    if doses and len(doses) not in (1, len(absent)):
        raise DprimeError(f"--dose is given {len(doses)} times, for {len(absent)} versions.")
    if doses and len({*doses}) > 1 and (len(names) == 1 if names else len({*doses}) == len(doses)):
        names = [names[0] if names else "images"] * len(absent)  # one version, at several doses
    elif doses and len({*doses}) > 1 and not names:
        raise DprimeError("Give each version its --name, so that its doses can be told from those of the others.")
    keys: list[Any] = list(names or _names(absent if len({*absent}) == len(absent) else present))
    if doses:
        keys = list(zip(keys, cycle(doses)))
    if not len(absent) == len(present) == len(keys) == len({*keys}):
        raise DprimeError(
            "Give --absent, any --present and any --name once for each version, and no name twice at one dose."
        )
    return keys


def _json_row(row: Mapping[str, Any], comparisons: Rows, doses: Rows) -> dict[str, Any]:
    """A row of detection, with its version's comparison, and its saving in this region and pooled over all."""
    from dprime.evaluation.doses import SAVING

    found = {"study": "evaluate", **row}
    for saving in doses:
        is_its = (saving["images"], saving["observer"]) == (row["images"], row["observer"])
        if is_its and (saving["pooled"] or saving.get("region") == row.get("region")):
            prefix = "pooled_" if saving["pooled"] else ""
            found |= {prefix + key: saving[key] for key in SAVING} | {f"{prefix}dose_note": saving["note"]}
    for other in comparisons:
        if other["first"] == row["images"] and all(other.get(key) == row.get(key) for key in CONDITION):
            found["comparison"] = other
    return found


def _names(paths: Sequence[str]) -> list[str]:
    """The first part of the paths that tells them all apart."""
    if len(paths) == 1:
        return ["images"]
    columns = zip(*(re.split(r"[/\\:](?![^\[]*\])", path) for path in paths), strict=False)
    return list(next((column for column in columns if len({*column}) == len(paths)), paths))
