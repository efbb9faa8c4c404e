"""In sentences: the dose that each version saves, and the acceleration that it allows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from dprime.core.words import name_of
from dprime.evaluation.answer import leading_observer
from dprime.evaluation.condition_words import Row, condition_in_words
from dprime.evaluation.doses import saving_in_words
from dprime.io.result_tables import grouped

SIGNALS = ("insert", "region")  # savings are pooled over these


class Saving(NamedTuple):
    answer: str  # by the leading observer, pooled over any inserts
    title: str
    details: list[str]  # of each insert, and of the other observers


def dose_findings(tables: Mapping[str, list[Row]], variables: Sequence[str]) -> Iterator[Saving]:
    """One for each version, and for each setting of any variables that its curve does not run along."""
    for table, in_words in (("dose", saving_in_words), ("acceleration", _acceleration)):
        pooled = SIGNALS if table == "dose" else ()
        others = [name for name in variables if name not in (table, *pooled)]
        for rows in grouped(tables[table], "images", *others).values():
            version = f"{name_of(rows[0]['images'])} {condition_in_words(rows[0], others)}".strip()
            yield _saving(version, rows, in_words)


def _saving(version: str, rows: list[Row], in_words: Callable[[Row], str]) -> Saving:
    by_observer = grouped(rows, "observer")
    *inserts, overall = by_observer.pop((leading_observer(rows),))
    pooled = ", pooled over the signals" if inserts else ""
    answer = f"{version}{pooled}: {in_words(overall)}{_by_ssim(overall)}"
    if overall.get("learned") == "False":
        answer += " A network or observer has not learned at some of the points."
    details = [f"{version} {condition_in_words(row, SIGNALS)}: {in_words(row)}" for row in inserts]
    details += [
        f"For the observer {name_of(name)}{pooled}: {in_words(its[-1])}" for (name,), its in by_observer.items()
    ]
    return Saving(answer, f"{version} in detail", details)


def _acceleration(row: Row) -> str:
    reference = f"{name_of(row['reference'])} at {_times(row, 'reference_acceleration')}"
    rule = f"That asks for a d′ within {float(row['margin']):.0%} of that of {reference}."
    value, low, high = (_times(row, f"highest_acceleration{end}") for end in ("", "_low", "_high"))
    if not row["highest_acceleration"]:
        doubt = f", though it may up to {high}" if row["highest_acceleration_high"] else ""
        return f"It keeps detectability at none of the accelerations tested{doubt}. {rule}"
    return f"It keeps detectability up to an acceleration of {value} (interval {low} to {high}). {rule}"


def _times(row: Row, column: str) -> str:
    if not row[column]:
        return "none"
    return f"{float(row[column]):.3g}×" + (" or more" if row[column] == row["highest_tested"] else "")


def _by_ssim(row: Row) -> str:
    if "highest_tested" in row:
        return f" By the same rule, SSIM would have chosen {_times(row, 'ssim_acceleration')}."
    if not row.get("ssim_at_limit"):  # a user's scans, which have no noise-free images
        return ""
    if not row["ssim_saving"]:
        return " SSIM would have found no saving."
    more = " or more" if row["ssim_at_limit"] == "True" else ""
    return f" SSIM would have claimed {float(row['ssim_saving']):.0%}{more}."
