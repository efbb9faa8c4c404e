"""Add the ceiling to what `evaluate` finds on simulated image sets."""

from collections.abc import Mapping

from dprime.core.image_set import ImageSet
from dprime.evaluation.ceiling import BOUND, IDEAL, MEASUREMENT, METHODS, Ceiling, read_ideal
from dprime.evaluation.labels import Label
from dprime.evaluation.result import Evaluation
from dprime.observers.ideal import Ideal
from dprime.simulation.images import by_simulator


def add_ceilings(result: Evaluation, sets: Mapping[Label, ImageSet], asked: Ideal | None) -> None:
    """Each row gains its efficiency. If the ideal observer was `asked` for, it gets rows of its own, or a note."""
    sharing = by_simulator(sets, lambda images: images.resolution != "hr")
    if asked and not sharing:
        result.notes.append("The ideal observer reads the measurement, which only simulated lr images come with.")
    rows = {(Label(row["images"], row.get("dose")), row["observer"]): row for row in result.detection}
    for members in sharing:
        curves = {key: roc for key, roc in result.curves.items() if key[0] in members}
        label, images = next(iter(members.items()))
        ceiling = Ceiling.of(*read_ideal(asked or Ideal(), images, is_required=bool(asked)), curves.values())
        for key, roc in curves.items():
            rows[key] |= ceiling.cells(roc)
        if ceiling.method != BOUND:
            result.methods += "" if METHODS[ceiling.method] in result.methods else f" {METHODS[ceiling.method]}"
            if asked:
                result.detection.append({"images": MEASUREMENT, "observer": IDEAL} | label.cells | ceiling.row())
        elif asked:
            result.notes.append(f"{ceiling.note} On {label}, its d′ is at least {ceiling.dprime:.2f}.")
