"""A study of a user's images, from the files to its tables."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from dprime.core.observer import Observer
from dprime.errors import DprimeError
from dprime.evaluation.frequencies import frequency_rows
from dprime.evaluation.methods import file_methods
from dprime.evaluation.regions import Region
from dprime.evaluation.settings import ImagesTask
from dprime.evaluation.study import evaluate_region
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
    margin: float,
    seed: int,
    order: list[str],
) -> None:
    opened = {name: ImageVersion.open(name, each) for name, each in task.versions.items()}
    versions, results = [opened[name] for name in images], []
    tables: dict[str, list[dict[str, Any]]] = defaultdict(list)
    pictures: dict[str, Any] = {}
    for name, place in task.regions.items():
        found = evaluate_region(
            versions,
            Region.open(place),
            observers,
            paired=task.paired,
            margin=margin,
            seed=seed,
            regions=len(task.regions),
        )
        results.append(found)
        for row in found.detection:
            kept = f"{within_results(output)}/scores.{name}.{row['images']}.csv"
            unused = {"auc_training_sd": None, "kept_step": None}
            row["region"] = name
            first = {key: row[key] for key in ("images", "observer", "region")}
            tables["detection"].append(first | row | unused | {"scores": kept, "scores_column": row["observer"]})
        spacing = versions[0].spacing
        pixel = spacing[0] if spacing and math.isclose(*spacing, rel_tol=1e-3) else None
        tables["comparisons"] += [row | {"region": name} for row in found.comparisons]
        for version in versions:
            columns = found.scores[version.name]
            file, forms = output / f"scores.{name}.{version.name}.csv", ["%d", "%d"] + ["%.17g"] * (len(columns) - 2)
            np.savetxt(file, np.column_stack([*columns.values()]), forms, ",", header=",".join(columns), comments="")
            window, survey = found.surveyed[version.name]
            condition = {"images": version.name, "region": name}
            tables["frequencies"] += [condition | row for row in frequency_rows(window, survey.means, pixel)]
            difference, known = (survey.means[1] - survey.means[0]).mean(0), window.view.signal
            examples = [next(window.parts(label))[0, 0] for label in (0, 1)]
            pictures[f"{name}.{version.name}"] = np.stack(
                [*examples, difference, 0 * difference if known is None else known]
            )
        tables["notes"] += [
            {"region": name, "note": note} for note in (f"The signal was {found.signal}.", *found.notes)
        ]
    if reference := opened.get(task.reference or ""):
        # A version on other pixels cannot be subtracted from the reference.
        others = [each for each in versions if each is not reference and each.shape == reference.shape]
        sets = [Version(images=each.name, variables={}, fidelity=_fidelity(each, reference, task)) for each in others]
        tables["fidelity"] = list(fidelity(Results(study, margin, sets, [])))
    for name, rows in tables.items():
        write_table(output / f"{name}.csv", ({"study": study} | row for row in rows))
    np.savez(output / "pictures.npz", **pictures)
    methods = file_methods(results, margin)
    if task.reference:
        against = f"against {task.reference}, with a data range of {task.data_range:g}"
        methods += f" MSE, PSNR and SSIM are of whole images {against}."
    write_record(output, {"task": task, "methods": methods})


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
