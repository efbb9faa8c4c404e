"""The findings of Zhang et al. (2021), section 4, in our words. Each names the contrasts that test it."""

from collections.abc import Callable, Iterator
from functools import partial

from dprime.report.papers.contrasts import (
    against_lr,
    between_restorers,
    end_to_end,
    in_decay,
    in_dprime,
    in_fidelity,
    restored,
    stepwise,
)
from dprime.report.papers.published import PAPER_TRAINING_IMAGES
from dprime.report.papers.verdicts import Claim, Contrast, Expectation
from dprime.report.tables.results import MEASURES, Outcome, Results
from dprime.statistics.comparison import dprime_change


def _fidelity_improves(results: Results) -> Iterator[Contrast]:
    for each in restored(results.image_sets):
        for lr in results.image_sets:
            if lr.images == "lr" and lr.variables.items() <= each.variables.items():
                for measure in MEASURES:
                    yield in_fidelity(each, lr, "lower" if measure == "mse" else "higher", measure)


def _lambda_matters(end: str, results: Results) -> Iterator[Contrast]:
    for each in restored(results.where(observer="rho")):
        if end in each.sweep:
            where = ", ".join(
                [each.images, *(f"{name.replace('_', ' ')} {value}" for name, value in each.variables.items())]
            )
            change = partial(dprime_change, each.sweep[end], each.sweep["chosen"])
            label = f"rho d′, {end} lambda against the chosen one ({where})"
            yield Contrast(label, change, "lower", each.learned, retrained=between_restorers(each, each))


def _hr_is_best(results: Results) -> Iterator[Contrast]:
    for each in results.outcomes:
        if each.images != "hr" and (hr := results.partner(each, "hr")):
            # Each way round as the table of comparisons has it.
            yield in_dprime(hr, each, "higher") if each.images == "lr" else in_dprime(each, hr, "lower")


def _sr_effect(observer: str, expected: Expectation) -> Callable[[Results], Iterator[Contrast]]:
    return lambda results: against_lr(results, results.where(observer=observer), expected)


def _depth_effect(
    observer: str,
    expected: Expectation,
    contrast: Callable[[Outcome, Outcome, Expectation], Contrast] = in_dprime,
    *,
    between: tuple[int, int] | None = None,
) -> Callable[[Results], list[Contrast]]:
    def contrasts(results: Results) -> list[Contrast]:
        outcomes = [
            each for each in results.where(observer=observer) if not between or each.variables.get("layers") in between
        ]
        return [contrast(*pair, expected) for pair in end_to_end(outcomes, "layers")]

    return contrasts


def _at_depth(blocks: int, expected: Expectation, results: Results) -> Iterator[Contrast]:
    outcomes = results.where(blocks=blocks)

    def distance(each: Outcome) -> int:
        return abs(each.variables.get("training_images", 0) - PAPER_TRAINING_IMAGES)

    closest = min(map(distance, outcomes), default=0)
    return against_lr(results, [each for each in outcomes if distance(each) == closest], expected)


def _best_depths(results: Results) -> list[Outcome]:
    return [
        each for each in results.outcomes if results.best_depth(each) is each and "training_images" in each.variables
    ]


def _with_data(low: float, high: float, expected: Expectation, results: Results) -> Iterator[Contrast]:
    for each in restored(_best_depths(results)):
        if low <= each.variables["training_images"] <= high and (lr := results.partner(each, "lr")):
            yield in_dprime(each, results.best_depth(lr), expected)


FIDELITY_NEEDS = "lr and a restorer"
CLAIMS = {
    "signal_length": [
        Claim(
            "4.1.1",
            "Super-resolved images have a worse-conditioned covariance than lr images.",
            lambda results: against_lr(results, results.where(observer="rho"), "higher", in_decay),
            "rho on lr and a restorer",
        ),
        Claim(
            "4.1.1",
            "On super-resolved images, too little regularisation harms the Hotelling observer.",
            partial(_lambda_matters, "smallest"),
            "rho on a restorer",
            in_some_cases=True,
        ),
        Claim(
            "4.1.1",
            "On super-resolved images, too much regularisation harms the Hotelling observer.",
            partial(_lambda_matters, "largest"),
            "rho on a restorer",
            in_some_cases=True,
        ),
        Claim(
            "4.1.2",
            "Super-resolution improves MSE, PSNR and SSIM at every signal length.",
            _fidelity_improves,
            FIDELITY_NEEDS,
        ),
        Claim(
            "4.1.2",
            "The MSE of super-resolved images does not depend on the signal's length.",
            lambda results: [
                in_fidelity(*pair, "same") for pair in end_to_end(restored(results.image_sets), "signal_length")
            ],
            "a restorer at two lengths",
        ),
        Claim(
            "4.1.2",
            "Every observer does better at each longer signal, on every version of the images.",
            lambda results: [in_dprime(*pair, "higher") for pair in stepwise(results.outcomes, "signal_length")],
            "two lengths",
        ),
        Claim(
            "4.1.2",
            "Every observer does better on hr images than on lr or super-resolved ones.",
            _hr_is_best,
            "hr and another version",
        ),
        Claim(
            "4.1.2",
            "Super-resolution does not improve the regularised Hotelling observer (as the caption of figure 9 has it).",
            _sr_effect("rho", "no higher"),
            "rho on lr and a restorer",
        ),
        Claim(
            "4.1.2",
            "Super-resolution improves the regularised Hotelling observer a little, in some cases (as the text has "
            "it).",
            _sr_effect("rho", "higher"),
            "rho on lr and a restorer",
            in_some_cases=True,
        ),
        Claim(
            "4.1.2",
            "Super-resolution improves the Gabor channelised observer a little, in some cases.",
            _sr_effect("cho", "higher"),
            "cho on lr and a restorer",
            in_some_cases=True,
        ),
        Claim(
            "4.1.2",
            "Super-resolution does not improve the ResNet approximation of the ideal observer.",
            _sr_effect("resnet", "no higher"),
            "resnet on lr and a restorer",
            if_it_fails="No processing can help the true ideal observer, so the ResNet falls short of it on lr.",
        ),
    ],
    "network_depth": [
        Claim(
            "4.1.3",
            "A deeper SRCNN has a lower MSE.",
            lambda results: [in_fidelity(*pair, "lower") for pair in end_to_end(results.image_sets, "layers")],
            "two depths",
        ),
        Claim(
            "4.1.3",
            "At no depth does SRCNN improve the regularised Hotelling observer.",
            _sr_effect("rho", "no higher"),
            "rho on lr and srcnn",
        ),
        Claim(
            "4.1.3",
            "A deeper SRCNN makes the regularised Hotelling observer worse.",
            _depth_effect("rho", "lower"),
            "rho at two depths",
        ),
        Claim(
            "4.1.3",
            "A deeper SRCNN leaves the image covariance worse conditioned.",
            _depth_effect("rho", "higher", in_decay),
            "rho at two depths",
        ),
        Claim(
            "4.1.3",
            "At every depth, SRCNN improves the Gabor channelised observer.",
            _sr_effect("cho", "higher"),
            "cho on lr and srcnn",
        ),
        Claim(
            "4.1.3",
            "The Gabor channelised observer improves from 2 layers to 6.",
            _depth_effect("cho", "higher", between=(2, 6)),
            "cho at 2 and 6 layers",
        ),
        Claim(
            "4.1.3",
            "The Gabor channelised observer gains no more from 6 layers to 8.",
            _depth_effect("cho", "no higher", between=(6, 8)),
            "cho at 6 and 8 layers",
        ),
        Claim(
            "4.1.3",
            "A deeper SRCNN makes the channel covariance's spectrum fall faster.",
            _depth_effect("cho", "higher", in_decay),
            "cho at two depths",
        ),
    ],
    "observer_capacity": [
        Claim(
            "4.2", "SRCNN improves MSE, PSNR and SSIM in the calcification task.", _fidelity_improves, FIDELITY_NEEDS
        ),
        Claim(
            "4.2",
            "SRCNN helps a small ResNet observer, of 2 blocks.",
            partial(_at_depth, 2, "higher"),
            "2 blocks on lr and srcnn",
        ),
        Claim(
            "4.2",
            "SRCNN does not help a large ResNet observer, of 8 blocks.",
            partial(_at_depth, 8, "no higher"),
            "8 blocks on lr and srcnn",
        ),
        Claim(
            "4.2",
            "More training images make the ResNet observer better.",
            lambda results: [
                in_dprime(*pair, "higher")
                for pair in end_to_end(_best_depths(results), "training_images", ignoring="blocks")
            ],
            "two sizes of training set",
        ),
        Claim(
            "4.2",
            "SRCNN helps a ResNet observer trained on 20,000 images or fewer.",
            partial(_with_data, 0, 20_000, "higher"),
            "a training set that small, on lr and srcnn",
        ),
        Claim(
            "4.2",
            "SRCNN does not help a ResNet observer trained on 50,000 images or more.",
            partial(_with_data, 50_000, float("inf"), "no higher"),
            "a training set that large, on lr and srcnn",
        ),
    ],
}
