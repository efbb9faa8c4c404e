"""The sentences of a methods paragraph on observers, on how scores were analysed, and on a user's images."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from typing import Any

from dprime.core.component import Component
from dprime.core.words import list_in_words, name_of
from dprime.evaluation.doses import DOSE_METHODS
from dprime.evaluation.labels import Label
from dprime.evaluation.result import Evaluation
from dprime.evaluation.twin_outputs import LOOK_ERROR
from dprime.evaluation.versions import ImageVersion
from dprime.observers.channelised import FewOutputs
from dprime.statistics.cross_validation import RESHAPED

Rows = Sequence[Mapping[str, Any]]

AUC = (
    "Performance is the Mann-Whitney area under the ROC curve (AUC), and d′ = √2 Φ⁻¹(AUC). Its 95% interval is a "
    "score interval from DeLong's variance"
)


def comparisons_sentence(comparisons: Rows, margin: float) -> str:
    levels = sorted({float(row["level"]) for row in comparisons})
    kinds = dict.fromkeys("paired" if str(row["paired"]) == "True" else "unpaired" for row in comparisons)
    text = f"Versions were compared by the {' or '.join(kinds)} DeLong test, with {100 * levels[0]:.4g}% intervals"
    if len(comparisons) > 1:
        text += ", so that all the study's comparisons hold together with 95% confidence (Bonferroni)"
    text += (
        f". Two were called equivalent if the interval of the change in d′ lay within ±{100 * margin:g}%, and else "
        "better or worse if it excluded zero."
    )
    if any(math.isclose(level, 1 - LOOK_ERROR, abs_tol=1e-9) for level in levels):
        text += (
            " A model was stopped after a quarter or half of the test images if a "
            f"{100 * (1 - LOOK_ERROR):g}% interval of its change lay wholly within that margin or wholly beyond it, "
            "and its comparisons are then at that level."
        )
    if leading := dict.fromkeys(name_of(row["observer"]) for row in comparisons if str(row["recommended"]) == "True"):
        text += f" The primary observer, chosen beforehand by the kind of task, was {list_in_words(leading)}."
    return text


def analysis_sentences(
    detection: Rows,
    comparisons: Rows,
    *,
    twins: bool,
    crossed: Sequence[str],
    has_linear: bool,
    trainings: int,
    margin: float,
) -> Iterator[str]:
    """Of simulated images. `crossed` names the observers that were cross-validated."""
    counts = sorted({int(row["n_absent"]) + int(row["n_present"]) for row in detection})
    text = f"Results are from {counts[-1]:,} test images"
    if len(counts) > 1:
        text += f", or {list_in_words((f'{count:,}' for count in counts[:-1]), word='or')} where a model stopped early"
        text += " or an observer read only a part"
    yield f"{text}. No setting was chosen on them."
    if twins:
        yield "Each background was shown with and without the signal, in the same noise. The pair counted as one case."
    if crossed:
        yield (
            f"Five-fold cross-validation on those cases fitted {list_in_words(map(name_of, crossed))}, so that no "
            "case was scored by an observer that had been fitted to it."
        )
    yield f"{AUC}."
    if has_linear:
        yield (
            "A jackknife over a linear observer's training cases extrapolated its AUC to unlimited training, and added "
            "the variance from that training."
        )
    if trainings > 1:
        yield f"Each network observer was trained {trainings} times, and the variance between trainings was added."
    if comparisons:
        yield comparisons_sentence(comparisons, margin)


def how_it_was_run(model: str, notes: Sequence[str]) -> str:
    """From the notes on a model, such as its grey window. Advice to the user is no part of a methods paragraph."""
    sentences = (sentence for note in dict.fromkeys(notes) for sentence in re.split(r"(?<=\.) (?=[A-Z])", note))
    kept = [sentence for sentence in dict.fromkeys(sentences) if not sentence.startswith("If ")]
    return f"The model {model} was run as follows. {' '.join(kept)}" if kept else ""


def observers_sentence(*uses: Mapping[str, Component]) -> str:
    return f"The observer{'s were' if len(uses[0]) > 1 else ' was'} {named_phrases(*uses)}."


def named_phrases(*uses: Mapping[str, Component]) -> str:
    """What each component is, and its name. Its settings may differ from one of its `uses` to the next."""
    phrases = {name: " or ".join(dict.fromkeys(each[name].describe() for each in uses)) for name in uses[0]}
    return list_in_words((f"{phrase} ({name_of(name)})" for name, phrase in phrases.items()), ";")


def _grey_levels(versions: Sequence[ImageVersion]) -> Iterator[str]:
    for each in versions:
        if (each.slope, each.offset) != (1, 0):
            yield f"A grey level of {each.name} was {each.slope:g} times the stored value, plus {each.offset:g}."
    if pixels := dict.fromkeys(f"{each.spacing[1]:.3g}" for each in versions if each.spacing):
        yield f"Pixels were {list_in_words(pixels, word='or')} mm wide."


def file_methods(results: Sequence[Evaluation], margin: float, seed: int, models: Mapping[str, Any]) -> str:
    """Of one or more regions of a user's images, which `models` may have restored."""
    rows = [row for result in results for row in result.detection]
    uses = [observers for result in results for observers in result.observers.values()]
    sizes = {
        Label(
            row["images"], row.get("dose")
        ): f"{row['n_absent']} signal-absent and {row['n_present']} signal-present cases"
        for row in reversed(rows)
    }
    sizes = dict(reversed(sizes.items()))
    learners = dict.fromkeys(row["observer"] for row in rows if row["trained_weights"])
    trained = [name for name in learners if isinstance(uses[0][name], FewOutputs)]
    cases = list_in_words(f"{size} ({name})" for name, size in sizes.items())
    if len({*sizes.values()}) == 1 and len(sizes) > 1:
        cases = f"{next(iter(sizes.values()))} in each of the versions {list_in_words(map(str, sizes))}"
    parts = [f"Detection was assessed with dprime {version('dprime')} (seed {seed}) on {cases}."]
    parts += _grey_levels([window.version for window, _ in results[0].surveyed.values()])
    for name, model in models.items():
        what = model.describe() if isinstance(model, Component) else "the authors' own model"
        parts.append(f"The version {name} was made from {rows[0]['images']} by {what}.")
        notes = [note.partition(": ")[2] for note in results[0].notes if note.startswith(f"{name}: ")]
        parts += filter(None, [how_it_was_run(name, notes)])
    signals = [result.signal for result in results]
    parts.append(f"The signal{'s were' if len(signals) > 1 else ' was'} {list_in_words(signals, ';')}.")
    if any(window.version.has_twins for result in results for window, _ in result.surveyed.values()):
        parts.append(
            "It was added to lesion-free images after their reconstruction, and before any restoration. Each place was "
            "read with and without it, and the AUC left out that pair. Observers learned the signal from those pairs."
        )
    if any(row["level_removed"] for row in rows):
        parts.append("The classes differed in level, so the mean of its own surround was taken from each region.")
    parts.append(observers_sentence(*uses))
    parts.append(f"{AUC}, with regions of one image or case as a cluster (Obuchowski).")
    if any(row["variance_inflation"] > 1 for row in rows):
        parts.append(
            "Neighbouring images were correlated. The variance was raised by the factor that their pixels' "
            "autocorrelation implies, and no observer was trained on the neighbours of its test images."
        )
    if trained:
        parts.append(
            f"Observers that learn ({', '.join(trained)}) were tested by five-fold cross-validation, repeated on "
            "small sets, with each case wholly in one fold; their intervals add a jackknife estimate of the variance "
            "from training."
        )
        if any(row["learned_signal_share"] for row in rows):
            parts.append(
                "In a fold whose training cases had a mean difference of another shape than the known signal "
                f"(Hotelling's T², p < {RESHAPED:g}), a CHO used that difference instead."
            )
    if refitted := [name for name in learners if name not in trained]:
        parts.append(
            f"For each of five folds, {list_in_words(refitted)} learned from three others and made any choices on the "
            "fourth; those intervals leave out the variance from training."
        )
    if comparisons := [row for result in results for row in result.comparisons]:
        parts.append(comparisons_sentence(comparisons, margin))
    if len({label.dose for label in sizes}) > 1 and len({label.name for label in sizes}) > 1:
        parts.append(DOSE_METHODS)
    return " ".join(parts)
