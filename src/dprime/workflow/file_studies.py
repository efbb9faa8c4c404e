"""The steps of a study of a user's images: one that reads them and writes the tables, and the figures."""

from itertools import product

from dprime.core.messages import not_among
from dprime.errors import DprimeError
from dprime.evaluation.labels import Label, labels_of
from dprime.evaluation.settings import ImagesTask, RegionSettings
from dprime.observers.networks import ResNet
from dprime.report.figures.catalogue import DOSES, FREQUENCIES, TABLES, VERDICT, Figure
from dprime.workflow.conditions import study_settings
from dprime.workflow.config.schema import Config
from dprime.workflow.limits import check_start
from dprime.workflow.steps import Drawing, Step

FIGURES = {  # each one's function, and caption
    "dprime": ("figures.verdicts:verdicts", VERDICT),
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


def is_file_study(config: Config, study: str) -> bool:
    return study in config.designs and isinstance(
        study_settings(config, study).tasks.get(config.designs[study].task), ImagesTask
    )


def plan_file_study(config: Config, study: str) -> tuple[Step, dict[Figure, Drawing]]:
    design, config = config.designs[study], study_settings(config, study)
    task = config.tasks[design.task]
    assert isinstance(task, ImagesTask)
    series = {key: each.name or key for key, each in task.versions.items()}
    for key, names, valid in (
        ("images", design.images[:1], [*dict.fromkeys([*series.values(), *series])]),
        ("images", design.images, [*dict.fromkeys([*series.values(), *series, *config.restorers])]),
        ("observers", design.observers, config.observers),
    ):
        for name in names:
            if name not in valid:
                raise DprimeError(not_among(f"designs.{study}.{key}", name, valid))
            if key == "observers" and name in ("label", "case", "case_id", "id", "index"):
                raise DprimeError(f"The name '{name}' is reserved: an observer needs another.")
    if design.vary or design.shifts:
        raise DprimeError(f"In '{study}', 'vary' and 'shifts' are for simulated images. Give more versions or regions.")

    images = list(dict.fromkeys(key for name in design.images for key in series if name in (key, series[key])))
    models = {name: config.restorers[name] for name in design.images if name not in (*series, *series.values())}
    names = list(dict.fromkeys(design.observers))
    task = task.replace(versions={name: task.versions[name] for name in (*images, task.reference) if name})
    if task.truth:
        task = _with_inserts(task, images[0])
    observers = {name: config.observers[name] for name in names}
    for name, each in observers.items():
        if isinstance(each, ResNet):
            check_start(config.observers, name)
            observers[name] = each.replace(start=config.observers.get(str(each.start)))
    given: dict[str, object] = {"study": study, "task": task, "images": images, "observers": observers}
    # Steps are named by settings with sorted keys, so the order of the rows is stated as well.
    given |= {"margin": config.margin, "seed": config.seed, "models": models, "order": [*task.regions, *names, *models]}
    tables = Step("studies", "file_study:evaluate_study", study, study, given, {})

    labels = [Label(series[key], task.versions[key].dose) for key in images]
    labels = labels_of(
        [*labels, *((name, each.dose) for name in models for each in labels if each.name == labels[0].name)]
    )
    rows = [
        {"images": label.name, "observer": name, "variables": {"region": region} | label.cells, "repeat": 0}
        for region, label, name in product(task.regions, labels, names)
    ]
    figures, curves = {}, {"dose": ("figures.doses:doses", DOSES)} if len({each.dose for each in labels}) > 1 else {}
    for suffix, (draw, caption) in (curves | FIGURES).items():
        figure = Figure(f"{study}_{suffix}", study, draw, TABLES, caption)
        drawn = {"study": study, "task": {}, "rows": rows, "margin": config.margin, "draw": f"dprime.report.{draw}"}
        figures[figure] = Drawing(drawn, [tables])
    return tables, figures


def _with_inserts(task: ImagesTask, first: str) -> ImagesTask:
    """With a region for each insert of its truth."""
    from dprime.evaluation.regions import Region
    from dprime.evaluation.scans import regions_of_truth
    from dprime.evaluation.versions import ImageVersion

    assert task.truth
    if len(task.regions) > 1:
        raise DprimeError("The truth gives the regions, so give at most one, with their size.")
    (given,) = task.regions.values()
    found = regions_of_truth(task.truth.open(), Region.open(given), ImageVersion.open(first, task.versions[first]))
    return task.replace(regions={name: RegionSettings(**dict(place)) for name, place in found.items()})
