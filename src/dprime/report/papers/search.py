"""The findings of Jonnalagadda et al. (2020), in our words. Its network is `mask_rcnn`; `convnet` is ours."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from dprime.report.papers.published import PUBLISHED_EFFICIENCY, PUBLISHED_SEARCH
from dprime.report.papers.verdicts import Claim, Contrast, Expectation
from dprime.report.tables.results import Outcome, Results
from dprime.report.tables.search_rows import amplitude_ratio
from dprime.statistics.search import Estimate

SIGNALS = ("calcification", "mass")
MODELS = ("cho", "npwe")
NETWORKS = {"mask_rcnn": "Mask R-CNN", "convnet": "A small network (ours, not the paper's)"}
Side = tuple[str, str]  # an observer and a signal


def _find(results: Results, observer: str, signal: str) -> Outcome | None:
    return next(iter(results.where("hr", observer, signal=signal)), None)


def _name(outcome: Outcome) -> str:
    origin = " from random weights" if outcome.from_random_weights else ""
    return f"{outcome.observer}{origin} ({outcome.variables['signal']})"


def _between(
    measure: str, pairs: Sequence[tuple[Side, Side]], expected: Expectation
) -> Callable[[Results], Iterator[Contrast]]:
    """`measure` is amplitude (matched), efficiency, or PC (at the reference amplitude)."""

    def value(results: Results, outcome: Outcome) -> Estimate | None:
        if measure == "efficiency":
            return (ratio := amplitude_ratio(results, outcome)) and ratio**2
        if outcome.search is None:
            return None
        return outcome.search.amplitude if measure == "amplitude" else outcome.search.reference_pc

    def contrasts(results: Results) -> Iterator[Contrast]:
        for sides in pairs:
            first, second = (_find(results, *side) for side in sides)
            if first and second:
                a, b = value(results, first), value(results, second)
                label = f"{measure[0].upper()}{measure[1:]}, {_name(first)} against {_name(second)}"
                yield _contrast(label, a / b if a and b else None, 1, expected, first, second)

    return contrasts


def _as_published(observers: Sequence[str], signals: Sequence[str], results: Results) -> Iterator[Contrast]:
    """Efficiency is no lower than the paper prints. Its ideal observer is a little weaker, so ours is a harder test."""
    for observer in observers:
        for signal in signals:
            if (outcome := _find(results, observer, signal)) and _find(results, "ideal", signal):
                printed = (
                    PUBLISHED_EFFICIENCY[signal]
                    if observer in NETWORKS
                    else PUBLISHED_SEARCH["search_noise"][signal, observer] ** 2
                )
                ratio = amplitude_ratio(results, outcome)
                yield _contrast(
                    f"Efficiency of {_name(outcome)} against the published {printed:.2f}",
                    ratio and ratio**2,
                    printed,
                    "no lower",
                    outcome,
                )


def _contrast(
    label: str, estimate: Estimate | None, reference: float, expected: Expectation, *outcomes: Outcome
) -> Contrast:
    """One that never reached the matched proportion correct counts as not having learned."""
    learned = estimate is not None and all(each.learned for each in outcomes)
    return Contrast(label, partial(Estimate.change_from, estimate, reference), expected, learned)  # type: ignore[arg-type]


def _network_claims_in_noise(network: str, name: str) -> list[Claim]:
    needs = f"{network} and the model observers"
    return [
        Claim(
            "3",
            f"{name} approaches the ideal observer, with an efficiency of 0.77 or more.",
            partial(_as_published, [network], SIGNALS),
            needs,
        ),
        Claim(
            "4",
            f"{name} finds the calcification at a lower amplitude than the CHO and NPWE do.",
            _between(
                "amplitude", [((network, "calcification"), (model, "calcification")) for model in MODELS], "lower"
            ),
            needs,
        ),
        Claim(
            "4",
            f"{name} needs a higher amplitude for the mass than the CHO and NPWE do.",
            _between("amplitude", [((network, "mass"), (model, "mass")) for model in MODELS], "higher"),
            needs,
        ),
    ]


SEARCH_CLAIMS = {
    "search_noise": [
        Claim(
            "4",
            "The CHO and NPWE are less efficient for the calcification than for the mass.",
            _between("efficiency", [((model, "calcification"), (model, "mass")) for model in MODELS], "lower"),
            "ideal, cho and npwe on both signals",
        ),
        Claim(
            "4",
            "For the mass, the CHO and NPWE come close to the ideal observer.",
            partial(_as_published, MODELS, ["mass"]),
            "ideal, cho and npwe on the mass",
        ),
        Claim(
            "3",
            "For the calcification, the CHO needs a lower amplitude than NPWE.",
            _between("amplitude", [(("cho", "calcification"), ("npwe", "calcification"))], "lower"),
            "cho and npwe on the calcification",
        ),
        Claim(
            "4",
            "Every observer needs a lower amplitude for the calcification than for the mass.",
            _between(
                "amplitude",
                [((each, "calcification"), (each, "mass")) for each in ("ideal", *MODELS, *NETWORKS)],
                "lower",
            ),
            "both signals",
        ),
        *(claim for network, name in NETWORKS.items() for claim in _network_claims_in_noise(network, name)),
    ],
    "search_breast": [
        *(
            Claim(
                "3",
                f"{name} does better than the CHO in breast slices, for both lesions.",
                _between("PC", [((network, signal), ("cho", signal)) for signal in SIGNALS], "higher"),
                f"{network} and cho",
            )
            for network, name in NETWORKS.items()
        ),
        Claim(
            "4",
            "In breast slices, the CHO does worse on the mass than on the calcification.",
            _between("PC", [(("cho", "mass"), ("cho", "calcification"))], "lower"),
            "cho on both signals",
            if_it_fails="This depends on the lesions' contrasts, which the paper does not give.",
        ),
    ],
}
