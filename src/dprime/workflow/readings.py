"""Reader studies in the plan: which images they show, and the steps that check those against the images in force."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from dprime.core.digest import digest
from dprime.humans.answers import FINISHED, Reader, readers_of
from dprime.humans.study import READINGS, ReaderStudy
from dprime.io.records import Settings
from dprime.report.figures.catalogue import TABLES, Figure
from dprime.restorers.user_restorers import ExternalRestorer
from dprime.workflow.chain import describe
from dprime.workflow.config.schema import Config
from dprime.workflow.file_studies import is_file_study
from dprime.workflow.steps import Drawing, Step
from dprime.workflow.studies import Study

Version = tuple[Settings, Step]  # described, and a step with the settings and inputs that give its cases
CAPTION = (
    "Human readers (shaded), and the model observers on the cases that those saw. Bars are 95% intervals: over "
    "readers and cases for the readers' mean, and over cases for a model."
)


def with_read_conditions(config: Config) -> Config:
    """Answers cost people's time, so a study keeps hr, and each number of a variable, that someone has read."""
    designs = dict(config.designs)
    for study in config.studies:
        if study not in designs or is_file_study(config, study):
            continue
        images, vary = list(designs[study].images), {key: list(values) for key, values in designs[study].vary.items()}
        read = [version for shown, _ in _finished(config.preset, study) for version in shown.versions]
        for version in (each for each in read if each["images"] in ("hr", "lr")):
            if version["images"] == "hr" and "hr" not in images:
                images.insert(0, "hr")
            for variable, value in version["variables"].items():
                if isinstance(value, int | float) and value not in vary.get(variable, [value]):
                    vary[variable] = sorted([*vary[variable], value], key=float)
        designs[study] = designs[study].model_copy(update={"images": images, "vary": vary})
    return config.model_copy(update={"designs": designs})


def with_readers(study: Study, preset: str) -> Study:
    """With those of its reader studies that someone has finished in its tables, and in a figure of their own."""
    old, name = study.tables, study.tables.settings["study"]
    readings, checks = _readings(preset, old)
    if not readings:
        return study
    if "rows" in old.settings:
        tables = replace(
            old, settings=old.settings | {"readings": readings}, inputs={"results": [*old.upstream(), *checks]}
        )
    else:  # a user's images are not read again for each new reader
        settings = {key: old.settings[key] for key in ("study", "images", "margin")} | {"readings": readings}
        inputs: dict[str, Step | list[Step]] = {"evaluated": old, "checks": checks}
        tables = replace(old, function="readings:add_readers", settings=settings, inputs=inputs)
    figures = {
        figure: Drawing(drawing.settings, [tables]) if figure.needs == TABLES else drawing
        for figure, drawing in study.figures.items()
    }
    like = next(drawing for figure, drawing in figures.items() if figure.needs == TABLES)
    figure = Figure(f"{name}_readers", name, "figures.humans:readers", TABLES, CAPTION)
    drawn = like.settings | {"draw": f"dprime.report.{figure.draw}"}
    return Study(tables, figures | {figure: Drawing(drawn, [tables])})


def versions_of(tables: Step) -> list[Version]:
    """Of a study's images. Versions of one `task` share their cases, and `key` changes with all that makes them."""
    evaluated = tables.inputs.get("evaluated", tables)
    assert isinstance(evaluated, Step)
    return list(_simulated(tables) if "rows" in tables.settings else _of_files(evaluated))


def _simulated(tables: Step) -> Iterator[Version]:
    rows = [row for row in tables.settings["rows"] if row["repeat"] == 0]
    steps = {step.name: step for step in tables.upstream()}
    for name, row in {row["steps"]["images"]: row for row in rows}.items():
        images, settings = steps[name], {}
        inputs: dict[str, Step | list[Step]] = {"images": images}
        simulation = images.settings["simulation"]
        if simulation.task.anywhere:
            reading = [each["steps"] for each in rows if each["steps"]["images"] == name]
            widest = max((steps[each["scores"]] for each in reading), key=lambda step: step.settings["counts"]["test"])
            inputs = {key: value for key, value in widest.inputs.items() if key != "observer"}
            degrees = [steps[each["observer"]].settings.get("pixels_per_degree") for each in reading]
            drawn = {key: widest.settings[key] for key in ("simulation", "resolution", "counts")}
            settings["search"] = drawn | {"pixels_per_degree": next(filter(None, degrees), None)}
        elif not (_is_external(images) or simulation.task.background.capacity("test")):
            settings["simulated"] = {key: images.settings[key] for key in ("simulation", "resolution", "crop")}
            inputs |= {key: value for key, value in images.inputs.items() if key == "restorer"}
        task = digest([simulation, images.settings.get("crop")])
        yield _version(row["images"], row["image_variables"], task, name, settings, inputs)


def _is_external(images: Step) -> bool:
    return any(isinstance(step.settings.get("restorer"), ExternalRestorer) for step in images.upstream())


def _of_files(evaluated: Step) -> Iterator[Version]:
    task, names = evaluated.settings["task"], evaluated.settings["images"]
    for region, name in product(task.regions, names):
        settings = {"files": {"task": task, "region": region, "images": name, "first": names[0]}}
        key = f"{region}.{name}.{digest([task, task.file_key])}"
        yield _version(name, {"region": region}, region, key, settings, {"images": evaluated})


def _version(
    images: str, variables: Settings, task: str, key: str, settings: Settings, inputs: dict[str, Step | list[Step]]
) -> Version:
    title = f"readers' images of {describe(images, variables)}"
    about = {"images": images, "variables": variables, "task": task, "key": key}
    step = Step("reader_checks", "reader_images:match_images", "readers", title, settings, inputs)
    # Images that are not stored are drawn again on the kind of device that scored them.
    return about, replace(step, on_gpu="files" not in settings and any(before.on_gpu for before in step.upstream()))


def _finished(preset: str, study: str) -> Iterator[tuple[ReaderStudy, list[Reader]]]:
    """Only whole readings count. So no one sees results midway, and the plan holds still while readers work."""
    for record in sorted(READINGS.glob("[!.]*/record.json")):
        shown = ReaderStudy(record.parent)
        is_of_study = (shown.record.get("preset"), shown.record.get("study")) == (preset, study)
        if is_of_study and (readers := [reader for reader in readers_of(shown) if reader.status == FINISHED]):
            yield shown, readers


def _readings(preset: str, tables: Step) -> tuple[list[Settings], list[Step]]:
    readings: list[Settings] = []
    checks: list[Step] = []
    for shown, readers in _finished(preset, tables.settings["study"]):
        answers = {reader.name: digest(reader.answers) for reader in readers}
        frozen: Settings = {"folder": str(shown.folder), "identity": shown.identity}
        versions = []
        for number, version in enumerate(shown.versions):
            candidates = [
                (about, replace(step, settings=step.settings | frozen | {"version": number}))
                for about, step in versions_of(tables)
                if _may_be(version, about)
            ]
            checks += [check for _, check in candidates]
            versions.append({check.name: about for about, check in candidates})
        readings.append(frozen | {"answers": answers, "versions": versions})
    return readings, checks


def _may_be(one: Settings, other: Settings) -> bool:
    """A study may since have gained or lost a variable. The images themselves then decide."""
    shared = one["variables"].keys() & other["variables"].keys()
    return one["images"] == other["images"] and all(one["variables"][key] == other["variables"][key] for key in shared)
