"""The steps of a study of a user's own images: one that reads them and writes the tables, and the figures."""

from itertools import product
from pathlib import Path
from typing import get_args

from dprime.core.messages import not_among
from dprime.errors import DprimeError
from dprime.io.image_files import stack_files
from dprime.io.records import Settings
from dprime.observers.settings import Reader
from dprime.report.figures.catalogue import FREQUENCIES, TABLES, Figure
from dprime.workflow.conditions import study_settings
from dprime.workflow.config.schema import Config
from dprime.workflow.inputs import stamp, with_files
from dprime.workflow.steps import Drawing, Step

KINDS = [get_args(each.model_fields["kind"].annotation)[0] for each in get_args(Reader)]
FIGURES = {  # each one's function, and caption
    "auc": (
        "figures.curves:auc_of_any_study",
        "The AUC of each observer on each version. Bars are 95% intervals, which include the variance from training.",
    ),
    "regions": (
        "figures.regions:regions",
        "The first case of each class in each version, in one window of grey levels, and the difference of the "
        "classes' means, smoothed. A signal strong enough to see there should lie within its yellow outline.",
    ),
    "frequencies": ("figures.frequencies:frequencies", FREQUENCIES),
}


def is_own_study(config: Config, study: str) -> bool:
    if study not in config.designs:
        return False
    return study_settings(config, study)["tasks"].get(config.designs[study].task, {}).get("kind") == "images"


def plan_own_study(config: Config, study: str) -> tuple[Step, dict[Figure, Drawing]]:
    design, settings = config.designs[study], study_settings(config, study)
    task = settings["tasks"][design.task]
    usable = [name for name, each in settings["observers"].items() if each["kind"] in KINDS]
    for key, names, valid in (("images", design.images, task["versions"]), ("observers", design.observers, usable)):
        for name in names:
            if name not in valid:
                raise DprimeError(not_among(f"designs.{study}.{key}", name, valid))
            if key == "observers" and name in ("label", "case", "case_id", "id", "index"):
                raise DprimeError(f"The name '{name}' is reserved: an observer needs another.")
    if design.vary or design.shifts:
        raise DprimeError(f"In '{study}', 'vary' and 'shifts' are for simulated images. Give more versions or regions.")

    images, names = list(dict.fromkeys(design.images)), list(dict.fromkeys(design.observers))
    task = task | {"versions": {name: task["versions"][name] for name in (*images, task["reference"]) if name}}
    given = {"study": study, "task": task, "images": images, "margin": settings["margin"], "seed": settings["seed"]}
    given |= {"observers": {name: with_files(settings["observers"][name], "observer") for name in names}}
    # Steps are named by settings with sorted keys, so the order of the rows is stated as well.
    given |= {"files": stamp(_files(task)), "order": [*task["regions"], *names]}
    tables = Step("studies", "file_study:evaluate_study", study, study, given, {})

    rows = [
        {"images": version, "observer": name, "variables": {"region": region}, "repeat": 0}
        for region, version, name in product(task["regions"], images, names)
    ]
    figures = {}
    for suffix, (draw, caption) in FIGURES.items():
        figure = Figure(f"{study}_{suffix}", "", study, draw, TABLES, caption)
        drawn = {"study": study, "task": {}, "rows": rows, "draw": f"dprime.report.{draw}"}
        figures[figure] = Drawing(drawn, [tables])
    return tables, figures


def _files(task: Settings) -> list[Path]:
    versions = task["versions"].values()
    stacks = [each[label] for each in versions for label in ("absent", "present")]
    stacks += [each["signal"] for each in task["regions"].values() if each["signal"]]
    tables = [Path(each["cases"]) for each in versions if each["cases"]]
    return [file for stack in stacks for file in stack_files(stack["path"])] + tables
