"""The main findings in sentences, from the tables: what each restorer does for fidelity and for detection."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from dprime.tables.files import read_table
from dprime.words import name_of

Row = dict[str, str]


def findings(tables: Path) -> dict[str, list[tuple[str, list[str]]]]:
    """For each study and restorer: a sentence on fidelity, and one for each observer."""
    fidelity, comparisons = (
        _grouped(read_table(tables, name), *keys)
        for name, keys in (("fidelity", ("study", "images")), ("comparisons", ("study", "first", "second")))
    )
    found = defaultdict(list)
    for (study, images, reference), rows in comparisons.items():
        if reference == "lr" and images != "hr":
            before, after = fidelity[study, "lr"], fidelity[study, images]
            changes = [
                f"{name} from {_mean(before, key):.{digits}f} to {_mean(after, key):.{digits}f}{unit}"
                for name, key, digits, unit in (
                    ("MSE", "mse", 3, ""),
                    ("PSNR", "psnr", 1, " dB"),
                    ("SSIM", "ssim", 4, ""),
                )
            ]
            found[study].append(
                (f"{name_of(images)} takes {changes[0]}, {changes[1]} and {changes[2]}.", list(_detection(rows)))
            )
    return found


def _detection(comparisons: list[Row]) -> Iterator[str]:
    for (observer,), rows in _grouped(comparisons, "observer").items():
        verdicts = Counter(row["verdict"] for row in rows)
        tally = ", ".join(f"{verdict} in {count}" for verdict, count in verdicts.most_common())
        differences = [float(row["difference"]) for row in rows]
        span = " to ".join(dict.fromkeys(f"{value:+.3f}" for value in (min(differences), max(differences))))
        unlearned = sum(row["learned"] == "False" for row in rows)
        yield (
            f"{name_of(observer)} observer: AUC changes by {span} from LR; {tally} of {len(rows)} "
            f"condition{'s' * (len(rows) > 1)}" + f" (not learned in {unlearned})" * (unlearned > 0) + "."
        )


def _grouped(rows: list[Row], *keys: str) -> dict[tuple[str, ...], list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[key] for key in keys)].append(row)
    return groups


def _mean(rows: list[Row], column: str) -> float:
    return fmean(float(row[column]) for row in rows)
