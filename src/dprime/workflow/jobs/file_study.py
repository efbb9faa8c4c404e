"""A study of a user's images, from the files to its tables."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from dprime.core.observer import Observer
from dprime.core.restorer import Restorer
from dprime.errors import DprimeError
from dprime.evaluation.frequencies import frequency_rows
from dprime.evaluation.labels import Label
from dprime.evaluation.methods import file_methods
from dprime.evaluation.regions import Region
from dprime.evaluation.result import Evaluation
from dprime.evaluation.scans import evaluate_scans, savings
from dprime.evaluation.settings import ImagesTask
from dprime.evaluation.versions import ImageVersion, Level, check_levels
from dprime.io.records import within_results, write_record
from dprime.io.result_tables import write_table
from dprime.report.tables.results import MEASURES, Results, Version
from dprime.report.tables.rows import fidelity


def evaluate_study(
    output: Path,
    *,
    study: str,
    task: ImagesTask,
    images: list[str],
    observers: Mapping[str, Observer],
    models: Mapping[str, Restorer],
    margin: float,
    seed: int,
    order: list[str],
) -> None:
    opened = {name: ImageVersion.open(name, each) for name, each in task.versions.items()}
    versions = [opened[name] for name in images]
    regions = {name: Region.open(place) for name, place in task.regions.items()}
    results = evaluate_scans(
        versions,
        regions,
        observers,
        models=models,
        mask=task.mask.open() if task.mask else None,
        paired=task.paired,
        margin=margin,
        seed=seed,
    )
    tables: dict[str, list[dict[str, Any]]] = defaultdict(list, dose=savings(results))
    pictures: dict[str, Any] = {}
    for region, found in results.items():
        for table, row in _rows(output, region, found):
            tables[table].append(row)
        for name, (window, survey) in found.surveyed.items():
            columns = found.scores[name]
            forms = ["%d", "%d"] + ["%.17g"] * (len(columns) - 2)
            file = output / _scores_file(region, window.version)
            np.savetxt(file, np.column_stack([*columns.values()]), forms, ",", header=",".join(columns), comments="")
            difference, known = (survey.means[1] - survey.means[0]).mean(0), window.view.signal
            examples = [next(window.parts(label))[0, 0] for label in (0, 1)]
            picture = np.stack([*examples, difference, 0 * difference if known is None else known])
            pictures.setdefault(f"{region}.{window.version.label.name}", picture)  # of its first dose
    if reference := opened.get(task.reference or ""):
        if reference.has_twins or versions[0].has_twins:
            raise DprimeError("A reference needs present images too, as do the versions that are measured against it.")
        # A version on other pixels cannot be subtracted from the reference.
        read = [window.version for window, _ in found.surveyed.values()]
        others = [each for each in read if each is not reference and each.shape == reference.shape]
        sets = [
            Version(images=each.label.name, variables=each.label.cells, fidelity=_fidelity(each, reference, task))
            for each in others
        ]
        tables["fidelity"] = list(fidelity(Results(study, margin, sets, [])))
    for name, rows in tables.items():
        write_table(output / f"{name}.csv", ({"study": study} | row for row in rows))
    np.savez(output / "pictures.npz", **pictures)
    methods = file_methods(list(results.values()), margin, seed, models)
    if task.reference:
        against = f"against {task.reference}, with a data range of {task.data_range:g}"
        methods += f" MSE, PSNR and SSIM are of whole images {against}."
    write_record(output, {"task": task, "methods": methods})


def _scores_file(region: str, version: ImageVersion) -> str:
    return f"scores.{region}.{version.name.replace(' ', '_')}.csv"


def _rows(output: Path, region: str, found: Evaluation) -> Iterator[tuple[str, dict[str, Any]]]:
    """Those of one region, each with the name of its table."""
    versions = {window.version.label: window.version for window, _ in found.surveyed.values()}
    for row in found.detection:
        kept = f"{within_results(output)}/{_scores_file(region, versions[Label(row['images'], row.get('dose'))])}"
        first = {"images": row["images"], "observer": row["observer"], "region": region}
        unused = {"auc_training_sd": None, "kept_step": None}
        yield "detection", first | row | unused | {"scores": kept, "scores_column": row["observer"]}
    for row in found.comparisons:
        yield "comparisons", row | {"region": region}
    spacing = next(iter(versions.values())).spacing
    pixel = spacing[0] if spacing and math.isclose(*spacing, rel_tol=1e-3) else None
    for window, survey in found.surveyed.values():
        condition = {"images": window.version.label.name, "region": region} | window.version.label.cells
        for row in frequency_rows(window, survey.means, pixel):
            yield "frequencies", condition | row
    for note in (f"The signal was {found.signal}.", *found.notes):
        yield "notes", {"region": region, "note": note}


def _fidelity(version: ImageVersion, reference: ImageVersion, task: ImagesTask) -> dict[str, Any]:
    import torch

    from dprime.statistics.fidelity import fidelity

    if reference.counts != (1, 1) and not (task.paired and reference.counts == version.counts):
        raise DprimeError(
            f"The reference {reference.name} must have one image a class, or the cases of {version.name} in the "
            "same order, with `paired: true`."
        )

    def measures(label: int) -> Iterator[Any]:
        start, stack = 0, reference.stacks[label]
        for images in version.parts(label):
            truth = reference.grey(stack.read(start, start + len(images)) if len(stack) > 1 else stack.read(0, 1))
            if not start:  # a noise-free reference may be flat, so it is given at least the noise's spread
                ours = Level(float(images.mean()), float(images.std()))
                theirs = Level(float(truth.mean()), max(float(truth.std()), ours.sd))
                check_levels(version.name, ours, reference.name, theirs, "Give each its slope and offset.")
            given = torch.from_numpy(images)
            yield fidelity(given, torch.from_numpy(truth).expand_as(given), data_range=task.data_range or 0).numpy()
            start += len(images)

    return dict(zip(MEASURES, np.concatenate([*measures(0), *measures(1)], dtype=np.float64).T, strict=True))
