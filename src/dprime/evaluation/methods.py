"""The methods paragraph of an evaluation of a user's images."""

from collections.abc import Mapping

from dprime.evaluation.phrases import (
    AUC,
    Rows,
    comparisons_sentence,
    listed,
    observers_sentence,
)
from dprime.io.records import Settings
from dprime.statistics.cross_validation import RESHAPED


def own_images_methods(observers: Mapping[str, Settings], rows: Rows, *, paired: bool, margin: float) -> str:
    sizes = {
        row["images"]: f"{row['n_absent']} signal-absent and {row['n_present']} signal-present cases"
        for row in reversed(rows)
    }
    sizes = dict(reversed(sizes.items()))
    trained = list(dict.fromkeys(row["observer"] for row in rows if int(row["trained_weights"])))
    parts = [f"Detection was assessed with dprime on {listed(f'{size} ({name})' for name, size in sizes.items())}."]
    signals = {row.get("region"): row["signal_used"] for row in rows}
    for region, signal in signals.items():
        parts.append(f"The signal{f' of {region}' if len(signals) > 1 else ''} was {signal}.")
    if any(str(row["level_removed"]) == "True" for row in rows):
        parts.append("The classes differed in level, so the mean of its own surround was taken from each region.")
    widths = {
        name: [float(row["channel_width"]) for row in rows if row["observer"] == name and row.get("channel_width")]
        for name in observers
    }
    in_mm = any(row.get("pixel_mm") for row in rows)
    parts.append(
        observers_sentence({name: each | {"widths": widths[name], "in_mm": in_mm} for name, each in observers.items()})
    )
    parts.append(f"{AUC}, with regions of one image or case as a cluster (Obuchowski).")
    if any(float(row["variance_inflation"]) > 1 for row in rows):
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
        if any(float(row["learned_signal_share"]) for row in rows):
            parts.append(
                "In a fold whose training cases had a mean difference of another shape than the known signal "
                f"(Hotelling's T², p < {RESHAPED:g}), a CHO used that difference instead."
            )
    if len(sizes) > 1:
        parts.append(comparisons_sentence(f"Each version was compared with {next(iter(sizes))}", paired, margin))
    return " ".join(parts)
