"""In sentences: how near each observer comes to the ideal one, and so how much any restorer could still gain."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

from dprime.core.words import name_of
from dprime.evaluation.ceiling import BOUND, MEASUREMENT
from dprime.io.result_tables import grouped, read_table
from dprime.report.region_findings import Finding, Row, recommended_first
from dprime.report.restorers import notes_on


def ceiling_findings(tables: Path) -> Iterator[tuple[str, Finding]]:
    """Each with its study."""
    rows = [row for row in read_table(tables, "detection") if row.get("ceiling") and row["images"] != MEASUREMENT]
    for (study,), its in grouped(rows, "study").items():
        if known := [row for row in its if row.get("efficiency")]:
            yield study, _under_the_ceiling(known)
        if bounded := [row for row in its if row["ceiling"] == BOUND]:
            bound = _span(float(row["ceiling_dprime"]) for row in bounded)
            reason = " ".join(notes_on(tables, study, MEASUREMENT))
            yield study, (reason, [f"The best observer found shows that its d′ is at least {bound}: a lower bound."])


def _under_the_ceiling(rows: list[Row]) -> Finding:
    """The first version of a study that is not hr stands for the images as they are."""
    by_observer, first = grouped(recommended_first(rows), "observer"), rows[0]["images"]
    (lead,), its = next(iter(by_observer.items()))
    efficiencies = [float(row["efficiency"]) for row in its if row["images"] == first]
    gains = _span((max(0, 1 / math.sqrt(each) - 1) if each else math.inf for each in efficiencies), ".0%")
    ideal = _span(float(row["ceiling_dprime"]) for row in rows)
    headline = (
        f"The ideal observer of the measurement has a d′ of {ideal}. So no "
        f"restorer can raise the d′ of the {name_of(lead)} on {name_of(first)} by more than {gains}."
    )
    sentences = []
    for (observer,), its in by_observer.items():
        versions = grouped(its, "images").items()
        parts = [
            f"{_span(float(row['efficiency']) for row in some)} on {name_of(images)}" for (images,), some in versions
        ]
        sentences.append(f"{name_of(observer)}: efficiency {'; '.join(parts)}.")
    over = sum(float(row["efficiency_low"]) > 1 for row in rows)
    passing = (
        f"{over} of {len(rows)} results lie above it, by chance or a fault."
        if over
        else "No result lies clearly above it."
    )
    return headline, [*sentences, passing]


def _span(values: Iterable[float], form: str = ".2f") -> str:
    """The least and the greatest, over a study's conditions."""
    ranked = sorted(values)
    return " to ".join(dict.fromkeys(format(each, form) for each in (ranked[0], ranked[-1])))
