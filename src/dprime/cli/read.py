"""`dprime read`: a study with human readers, in a local web page."""

import logging
import math
import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Option

from dprime.cli.options import numbers_in
from dprime.cli.settings import plan_of
from dprime.errors import DprimeError

if TYPE_CHECKING:
    from dprime.humans.freeze import Design
    from dprime.humans.study import ReaderStudy

RUN, OWN, DESIGN = "Images of a run", "Or images of your own", "Design, fixed when the study is made"
OWNER = "For its owner: these serve nothing, and work while it is served"


def read(
    study: Annotated[
        str, typer.Argument(help="A study that has run; a reader study's folder; or a name, with --absent.")
    ],
    where: Annotated[
        list[str] | None, Option(help="The task, if there are several: signal=mass.", rich_help_panel=RUN)
    ] = None,
    images: Annotated[
        list[str] | None, Option(help="A version to show; repeat for more. Default: all.", rich_help_panel=RUN)
    ] = None,
    config: Annotated[list[str] | None, Option(help="As in the run: preset=gpu.", rich_help_panel=RUN)] = None,
    configfile: Annotated[
        Path | None, Option(help="As in the run. Default: dprime.yaml, if there is one.", rich_help_panel=RUN)
    ] = None,
    absent: Annotated[
        list[str] | None,
        Option(
            help="Images without the signal. Repeat for each version, and name each by --images.", rich_help_panel=OWN
        ),
    ] = None,
    present: Annotated[list[str] | None, Option(help="Images with it, likewise.", rich_help_panel=OWN)] = None,
    signal: Annotated[str | None, Option(help="The signal alone, for the instructions.", rich_help_panel=OWN)] = None,
    case_axis: Annotated[int | None, Option(help="As in 'dprime evaluate'.", rich_help_panel=OWN)] = None,
    shape: Annotated[str | None, Option(help="Likewise.", rich_help_panel=OWN)] = None,
    dtype: Annotated[str | None, Option(help="Likewise.", rich_help_panel=OWN)] = None,
    method: Annotated[Literal["yes-no", "2afc"] | None, Option(help="Default: yes-no.", rich_help_panel=DESIGN)] = None,
    cases: Annotated[
        int | None, Option(min=4, max=10_000, help="Both classes together. Default: up to 300.", rich_help_panel=DESIGN)
    ] = None,
    practice: Annotated[
        int | None, Option(min=0, max=1000, help="Cases with feedback. Default: up to 20.", rich_help_panel=DESIGN)
    ] = None,
    window: Annotated[
        tuple[float, float] | None, Option(help="The values shown as black and as white.", rich_help_panel=DESIGN)
    ] = None,
    zoom: Annotated[
        int | None, Option(min=1, max=32, help="Display pixels to an image's pixel.", rich_help_panel=DESIGN)
    ] = None,
    seed: Annotated[int | None, Option(help="Of the cases and orders. Default: 0.", rich_help_panel=DESIGN)] = None,
    name: Annotated[str | None, Option(help="The folder's name, under readings/.")] = None,
    port: Annotated[int, Option(min=0, max=65535, help="On 127.0.0.1.")] = 8765,
    prepare: Annotated[bool, Option("--prepare", help="Make the folder, and serve nothing.")] = False,
    status: Annotated[
        bool, Option("--status", help="Print each reader's progress, and the results.", rich_help_panel=OWNER)
    ] = False,
    export: Annotated[
        Path | None, Option(help="Write the answers to this new CSV file.", rich_help_panel=OWNER)
    ] = None,
    set_aside: Annotated[
        list[str] | None,
        Option(metavar="CODE", help="Leave a reader out of all results. Nothing is deleted.", rich_help_panel=OWNER),
    ] = None,
    reason: Annotated[str, Option(help="Why, to be kept with that.", rich_help_panel=OWNER)] = "",
    reinstate: Annotated[
        list[str] | None, Option(metavar="CODE", help="Count that reader again.", rich_help_panel=OWNER)
    ] = None,
) -> None:
    """Show a test set to human readers. The first call freezes the images in readings/; later ones go on from there."""
    from dprime.cli.read_owner import export_answers, print_progress, print_results, set_readers_aside
    from dprime.humans.freeze import Design
    from dprime.humans.study import ReaderStudy, folders_named, one_folder_named

    if (cases or 0) % 2 or (practice or 0) % 2:
        raise DprimeError("--cases and --practice must be even: half of the cases hold the signal.")
    if window and not (window[0] < window[1] and math.isfinite(window[1] - window[0])):
        raise DprimeError("--window takes two numbers: the value shown as black, and then a higher one, as white.")
    options = {"method": method, "cases": cases, "practice": practice, "window": window, "zoom": zoom, "seed": seed}
    given: dict[str, Any] = {key: value for key, value in options.items() if value is not None}
    logging.basicConfig(format="  %(message)s")
    logging.getLogger("dprime.progress").setLevel(logging.INFO)

    has_files, is_folder = bool(absent or present), Path(study, "record.json").exists() or Path(study).name != study
    of_run = {"--where": where, "--config": config, "--configfile": configfile}
    of_files = {"--signal": signal, "--case-axis": case_axis, "--shape": shape, "--dtype": dtype}
    idle = of_run if has_files else of_files | (of_run | {"--images": images, "--name": name} if is_folder else {})
    if stray := [option for option, value in idle.items() if value is not None]:
        what = "images of your own" if has_files else "a frozen study's folder" if is_folder else "the images of a run"
        raise DprimeError(f"{stray[0]} does not apply to {what}.")
    is_owners = bool(status or export or set_aside or reinstate)
    is_by_name = is_owners and not (has_files or where or images or config or configfile or name or given)
    if is_by_name and not (export or set_aside or reinstate) and len(folders := folders_named(study)) > 1:
        for each in map(ReaderStudy, folders):
            print_progress(each)
            print_results(each)
        return
    if is_by_name and not is_folder:
        folder = one_folder_named(study)
    elif has_files:
        names = images or ["images"]
        if not len(absent or ()) == len(present or ()) == len(names) == len({*names}):
            raise DprimeError("Each version needs --absent and --present, and with several, its own name by --images.")
        versions = dict(zip(names, zip(absent or (), present or (), strict=True), strict=True))
        files = {"case_axis": case_axis, "shape": shape and numbers_in("--shape", shape, int, (2, 3)), "dtype": dtype}
        folder = _from_files(_folder(name or study), versions, signal, files, Design(**given))
    elif is_folder:
        folder = Path(study)
    else:
        settings = [*(["--configfile", str(configfile)] if configfile else []), "--config", *(config or ())]
        folder = _from_run(study, name, images or [], where or [], settings, Design(**given))
    shown = ReaderStudy(folder)
    frozen = (
        asdict(Design())
        | shown.record["asked"]
        | {"window": tuple(shown.record["window"]), "zoom": shown.record["zoom"]}
    )
    if changed := [key for key, value in given.items() if frozen[key] != value]:
        raise DprimeError(f"{folder} was made with another --{changed[0]}, which is fixed. Give a new --name.")
    set_readers_aside(shown, set_aside or (), reinstate or (), reason)
    print_progress(shown)
    if status:
        print_results(shown)
    if export:
        export_answers(shown, export)
    if not (prepare or is_owners):
        _serve(shown, port)


def _folder(name: str) -> Path:
    from dprime.humans.study import READINGS

    if not re.fullmatch(r"\w[\w.=-]{0,199}", name):
        raise DprimeError(f"{name!r} cannot name a reader study: use letters, digits, and any of _ . = -")
    return READINGS / name


def _from_run(
    study: str, name: str | None, images: list[str], where: list[str], settings: list[str], design: "Design"
) -> Path:
    from dprime.core.messages import not_among
    from dprime.humans.freeze import freeze
    from dprime.humans.study import READINGS, ReaderStudy
    from dprime.workflow.reader_versions import chosen_versions, open_version

    if unpaired := [each for each in where if "=" not in each]:
        raise DprimeError(f"--where takes variable=value, not {unpaired[0]!r}.")
    config = (plan := plan_of(settings)).config
    if study not in config.designs:
        if (READINGS / study / "record.json").exists():
            return READINGS / study
        raise DprimeError(not_among("study", study, config.designs))
    if study not in config.studies:
        plan = plan_of([*settings, f"studies=[{study}]"])
    variables, versions = chosen_versions(plan, study, images, dict(each.split("=", 1) for each in where))
    parts = [config.preset, study, *map(str, variables.values())]
    if design.method == "2afc":
        parts.append("2afc")
    folder = _folder(name or re.sub(r"[^\w.-]", "_", "-".join(parts)))
    if not folder.exists():
        sources = [(about, open_version(plan, about, step)) for about, step in versions]
        freeze(folder, sources, design, {"preset": config.preset, "study": study})
    elif [each.get("key") for each in ReaderStudy(folder).versions] != [about["key"] for about, _ in versions]:
        raise DprimeError(
            f"{folder} was made from other versions or settings. Go on with it by 'dprime read {folder}', or give "
            "a new --name."
        )
    return folder


def _from_files(
    folder: Path, versions: dict[str, tuple[str, str]], signal: str | None, files: dict[str, Any], design: "Design"
) -> Path:
    from dprime.evaluation.api import as_stack
    from dprime.evaluation.regions import Region, Window
    from dprime.evaluation.versions import ImageVersion, check_levels
    from dprime.humans.file_source import FileSource
    from dprime.humans.freeze import freeze, is_frozen_from
    from dprime.humans.study import ReaderStudy

    region = Region(signal=as_stack(signal, "signal", **files) if signal else None)
    opened = [ImageVersion(name, [as_stack(path, name, **files) for path in paths]) for name, paths in versions.items()]
    sources = [FileSource(Window(region, each, opened[0]), range(sum(each.counts))) for each in opened]
    if folder.exists():
        frozen = ReaderStudy(folder)
        if [each["name"] for each in frozen.versions] != list(versions) or not is_frozen_from(frozen, sources):
            raise DprimeError(
                f"{folder} was made from other images. Go on with it by 'dprime read {folder}', or give another name."
            )
        return folder
    for name, source in zip(versions, sources, strict=True):
        advice = "One grey window must serve both: make them a study, where each can have a slope and an offset."
        check_levels(name, source.level(), opened[0].name, sources[0].level(), advice)
    freeze(folder, [({"name": name}, source) for name, source in zip(versions, sources, strict=True)], design, {})
    return folder


def _serve(study: "ReaderStudy", port: int) -> None:
    from dprime.io.locks import locked

    try:
        from waitress import create_server

        from dprime.humans.server import create_app
    except ImportError:
        raise DprimeError("The page needs Flask and waitress: pip install 'dprime[read]'") from None

    def refuse(holder: str) -> None:
        raise DprimeError(f"Another 'dprime read' is serving {study.folder} ({holder}). Use its page, or stop it.")

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # images that are fetched ahead queue by design
    with locked(study.folder / ".lock", refuse):
        try:
            server = create_server(create_app(study), host="127.0.0.1", port=port)
        except OSError as error:
            raise DprimeError(f"Port {port} cannot be used ({error.strerror}). Give another --port.") from None
        port = int(server.effective_port)
        print(
            f"Open http://127.0.0.1:{port}/ in a browser. Ctrl+C stops; nothing is lost.\n"
            f"For a tablet, forward that port: by 'adb reverse tcp:{port} tcp:{port}' here, or by an SSH app there.\n"
            f"'dprime read {study.folder.name} --status' shows the progress and the results meanwhile."
        )
        sys.stdout.flush()
        server.run()
    then = "'dprime run' adds finished readers to the report, and " if "study" in study.record else ""
    print(f"\nStopped. {then}'dprime mrmc {study.folder}' compares the versions.")
