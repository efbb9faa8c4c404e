"""What a study of several doses, or of several accelerations, comes to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from dprime.evaluation.doses import AtDose, dose_rows
from dprime.report.tables.results import Outcome, Results
from dprime.report.tables.rows import Rows
from dprime.statistics.comparison import dprime_change
from dprime.statistics.crossing import last_kept
from dprime.statistics.dose import LEVEL


def dose(results: Results) -> Rows:
    for others, outcomes in _curves(results, "dose", "insert"):
        points = [
            AtDose(each.images, each.observer, each.variables.get("insert"), each.variables["dose"], each.roc)
            for each in outcomes
        ]
        for row in dose_rows(points, results.baseline, "insert", results.recommended):
            ours, theirs = (
                [
                    each
                    for each in outcomes
                    if each.images == name and row.get("insert") in (None, each.variables.get("insert"))
                ]
                for name in (row["images"], results.baseline)
            )
            doses = sorted({each.variables["dose"] for each in ours}, reverse=True)
            ssims = [_ssim(results, [each for each in ours if each.variables["dose"] == dose]) for dose in doses]
            target = _ssim(results, [each for each in theirs if each.variables["dose"] == doses[0]])
            matched = last_kept(doses, ssims, target)
            by_ssim = {"ssim_saving": matched and 1 - matched / doses[0], "ssim_at_limit": matched == doses[-1]}
            yield row | others | by_ssim | {"learned": all(each.learned for each in (*ours, *theirs))}


def acceleration(results: Results) -> Rows:
    """Each version against the lr images at the lowest acceleration. A loss within the margin counts as none."""
    for others, outcomes in _curves(results, "acceleration"):
        curves = defaultdict(list)
        for each in sorted(outcomes, key=lambda each: each.variables["acceleration"]):
            curves[each.images, each.observer].append(each)
        for (images, observer), curve in curves.items():
            if not (reference := curves.get((results.baseline, observer), [None])[0]):
                continue
            steps = [each.cells["true_acceleration"] for each in curve]
            changes = [
                (0, 0, 0) if each is reference else dprime_change(each.roc, reference.roc, LEVEL) for each in curve
            ]
            estimates, *ends = zip(*changes, strict=True)
            low, high = (last_kept(steps, end, -results.margin) for end in ends)
            ssims = [_ssim(results, [each]) / _ssim(results, [reference]) - 1 for each in curve]
            yield {
                "images": images,
                "reference": results.baseline,
                "observer": observer,
                **others,
                "highest_acceleration": last_kept(steps, estimates, -results.margin),
                # The curve's shape between two tested accelerations is not known, so the ends go out to those.
                "highest_acceleration_low": low and max(step for step in steps if step <= low),
                "highest_acceleration_high": high and min(step for step in steps if step >= high),
                "ssim_acceleration": last_kept(steps, ssims, -results.margin),
                "reference_acceleration": steps[0],
                "highest_tested": steps[-1],
                "margin": results.margin,
                "level": LEVEL,
                "recommended": observer == results.recommended,
                "learned": all(each.learned for each in (*curve, reference)),
            }


def _curves(results: Results, *variables: str) -> Iterator[tuple[dict[str, Any], list[Outcome]]]:
    """For each setting of any other variables, the outcomes along these. The lr ones lack those of a restorer."""
    outcomes = [each for each in results.outcomes if variables[0] in each.variables and each.images != "hr"]
    if len({each.variables[variables[0]] for each in outcomes}) < 2:
        return
    others = [{key: value for key, value in each.variables.items() if key not in variables} for each in outcomes]
    for setting in (dict(each) for each in dict.fromkeys(tuple(each.items()) for each in others)):
        yield (
            setting,
            [
                outcome
                for outcome, its in zip(outcomes, others, strict=True)
                if its == setting or (outcome.images == results.baseline and its.items() <= setting.items())
            ],
        )


def _ssim(results: Results, outcomes: Sequence[Outcome]) -> float:
    """The mean over their images."""
    return float(np.mean([results.version_of(each).fidelity["ssim"].mean() for each in outcomes]))
