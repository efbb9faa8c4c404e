"""The sentences of a methods paragraph on observers, on how scores were analysed, and on a user's images."""

from collections.abc import Mapping, Sequence

from dprime.core.component import Component
from dprime.core.words import list_in_words, name_of
from dprime.evaluation.result import Evaluation
from dprime.observers.channelised import FewOutputs
from dprime.statistics.cross_validation import RESHAPED

AUC = (
    "Performance is the Mann-Whitney area under the ROC curve (AUC), and d′ = √2 Φ⁻¹(AUC). Its 95% interval is a "
    "score interval from DeLong's variance"
)


def comparisons_sentence(subject: str, paired: bool, margin: float) -> str:
    return (
        f"{subject} by the {'paired' if paired else 'unpaired'} DeLong test, without correction for the number of "
        f"comparisons. Two were called equivalent if the interval of the change in d′ lay within ±{100 * margin:g}%, "
        "and else better or worse if that of the difference in AUC excluded zero."
    )


def observers_sentence(*uses: Mapping[str, Component]) -> str:
    return f"The observer{'s were' if len(uses[0]) > 1 else ' was'} {named_phrases(*uses)}."


def named_phrases(*uses: Mapping[str, Component]) -> str:
    """What each component is, and its name. Its settings may differ from one of its `uses` to the next."""
    phrases = {name: " or ".join(dict.fromkeys(each[name].describe() for each in uses)) for name in uses[0]}
    return list_in_words((f"{phrase} ({name_of(name)})" for name, phrase in phrases.items()), ";")


def file_methods(results: Sequence[Evaluation], *, paired: bool, margin: float) -> str:
    """Of one or more regions of a user's images."""
    rows = [row for result in results for row in result.detection]
    uses = [observers for result in results for observers in result.observers.values()]
    sizes = {
        row["images"]: f"{row['n_absent']} signal-absent and {row['n_present']} signal-present cases"
        for row in reversed(rows)
    }
    sizes = dict(reversed(sizes.items()))
    learners = dict.fromkeys(row["observer"] for row in rows if row["trained_weights"])
    trained = [name for name in learners if isinstance(uses[0][name], FewOutputs)]
    parts = [
        f"Detection was assessed with dprime on {list_in_words(f'{size} ({name})' for name, size in sizes.items())}."
    ]
    signals = {row.get("region"): row["signal_used"] for row in rows}
    for region, signal in signals.items():
        parts.append(f"The signal{f' of {region}' if len(signals) > 1 else ''} was {signal}.")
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
    if len(sizes) > 1:
        parts.append(comparisons_sentence(f"Each version was compared with {next(iter(sizes))}", paired, margin))
    return " ".join(parts)
