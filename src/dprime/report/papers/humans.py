"""The search paper's findings about human readers. Only readers of these same slices can test them."""

from collections.abc import Iterator, Sequence
from functools import partial

from dprime.report.papers.search import SIGNALS
from dprime.report.papers.verdicts import Claim, Contrast, Expectation
from dprime.report.tables.readings import Panel
from dprime.report.tables.results import Results
from dprime.statistics.mrmc import relative_change

NEEDS = "{}, and two or more human readers of both lesions in these slices; the published ones read other images"


def human_claims(study: str, panels: Sequence[Panel]) -> list[Claim]:
    def against(observer: str, expected: Expectation, results: Results) -> Iterator[Contrast]:
        """One reader says nothing of readers at large."""
        found = {
            panel.variables.get("signal"): Contrast(
                f"PC, {observer}{' from random weights' if model.from_random_weights else ''} against "
                f"{len(panel.readers)} readers ({panel.variables.get('signal')})",
                partial(relative_change, panel.merit("pc", reading), panel.merit("pc")),
                expected,
                model.learned,
            )
            for panel in panels
            if (panel.images, panel.observer) == ("hr", "humans") and len(panel.readers) > 1
            for model, reading in panel.models()
            if model.observer == observer
        }
        if all(signal in found for signal in SIGNALS):
            yield from (found[signal] for signal in SIGNALS)

    claims: list[tuple[str, str, Expectation]] = [
        ("the CHO falls short of human readers", "cho", "lower"),
        ("Mask R-CNN does at least about as well as human readers", "mask_rcnn", "no lower"),
    ]
    return [
        Claim("4", f"In breast slices, {text}.", partial(against, observer, expected), NEEDS.format(observer))
        for text, observer, expected in claims
        if study == "search_breast"
    ]
