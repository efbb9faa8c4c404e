"""In sentences: how near each observer comes to the ideal one, and so how much any restorer could still gain."""

import math
from collections.abc import Iterator, Mapping

from dprime.core.words import list_in_words, name_of
from dprime.evaluation.answer import leading_observer, span
from dprime.evaluation.ceiling import BOUND, MEASUREMENT
from dprime.evaluation.condition_words import Row
from dprime.io.result_tables import grouped
from dprime.report.restorer_findings import Finding


def ceiling_finding(tables: Mapping[str, list[Row]]) -> Iterator[Finding]:
    rows = [row for row in tables["detection"] if row.get("ceiling") and row["images"] != MEASUREMENT]
    sentences: list[str] = []
    if known := [row for row in rows if row.get("efficiency")]:
        sentences += _under_the_ceiling(known)
    if bounded := [row for row in rows if row["ceiling"] == BOUND]:
        reason = " ".join(row["note"] for row in tables["notes"] if row.get("images") == MEASUREMENT)
        bound = span((float(row["ceiling_dprime"]) for row in bounded), ".2f")
        sentences.append(f"{reason} The best observer that ran shows only that the ideal d′ is at least {bound}.")
    if sentences:
        yield "The ceiling", sentences


def _under_the_ceiling(rows: list[Row]) -> Iterator[str]:
    """The first version of a study that is not hr stands for the images as they are."""
    by_observer, lead, first = grouped(rows, "observer"), leading_observer(rows), rows[0]["images"]
    efficiencies = [float(row["efficiency"]) for row in by_observer[lead,] if row["images"] == first]
    gains = span((max(0, 1 / math.sqrt(each) - 1) if each else math.inf for each in efficiencies), ".0%")
    ideal = span((float(row["ceiling_dprime"]) for row in rows), ".2f")
    yield (
        f"The ideal observer of the measurement has a d′ of {ideal}. So no "
        f"restorer can raise the d′ of the {name_of(lead)} on {name_of(first)} by more than {gains}."
    )
    for (observer,), its in by_observer.items():
        parts = [
            f"{span((float(row['efficiency']) for row in some), '.2f')} on {name_of(images)}"
            for (images,), some in grouped(its, "images").items()
        ]
        yield f"The efficiency of the observer {name_of(observer)} is {list_in_words(parts)}."
    if over := sum(float(row["efficiency_low"]) > 1 for row in rows):
        yield f"{over} of the {len(rows)} results lie above the ceiling, by chance or through a fault."
    else:
        yield "No result lies clearly above the ceiling."
