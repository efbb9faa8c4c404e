"""In sentences: the dose that each version saves, and the acceleration that it allows."""

from collections.abc import Callable, Iterator
from pathlib import Path

from dprime.core.words import name_of
from dprime.evaluation.doses import saving_in_words
from dprime.io.result_tables import grouped, read_table
from dprime.report.region_findings import Finding, Row, recommended_first

# The columns that are no variable of a study.
RESULTS = (
    "study", "images", "reference", "observer", "insert", "region", "pooled", "level", "recommended", "learned", "note",
    "margin", "dose_saving", "reference_", "ssim_", "highest_",
)  # fmt: skip


def dose_findings(tables: Path) -> Iterator[tuple[str, Finding]]:
    """Each with its study. The headline is the recommended observer's result, pooled over any inserts."""
    for table, in_words in (("dose", saving_in_words), ("acceleration", _acceleration)):
        rows = read_table(tables, table)
        variables = [key for key in rows[0] if not key.startswith(RESULTS)] if rows else []
        for (study, images, *values), its in grouped(rows, "study", "images", *variables).items():
            setting = [f"{name} {value}" for name, value in zip(variables, values, strict=True) if value]
            yield study, _finding(", ".join([name_of(images), *setting]), its, in_words)


def _finding(version: str, rows: list[Row], in_words: Callable[[Row], str]) -> Finding:
    lead, *secondary = grouped(recommended_first(rows), "observer").values()
    *inserts, overall = lead
    pooled = ", pooled over the signals" if inserts else ""
    headline = f"{version}, for the {name_of(overall['observer'])}{pooled}: {in_words(overall)}{_by_ssim(overall)}"
    if overall.get("learned") == "False":
        headline += " A network or observer has not learned at some of the points."
    sentences = [f"{_signal(row)}: {in_words(row)}" for row in inserts]
    return headline, sentences + [
        f"{name_of(its[-1]['observer'])} (secondary): {in_words(its[-1])}" for its in secondary
    ]


def _signal(row: Row) -> str:
    return f"Insert of {float(row['insert']):g} mm" if row.get("insert") else f"Region {row['region']}"


def _acceleration(row: Row) -> str:
    reference = f"{name_of(row['reference'])} at {_times(row, 'reference_acceleration')}"
    goal = f"within {float(row['margin']):.0%} of that of {reference}"
    if not row["highest_acceleration"]:
        doubt = (
            f" It may be up to {_times(row, 'highest_acceleration_high')}." if row["highest_acceleration_high"] else ""
        )
        return f"At no acceleration tested is its d′ {goal}.{doubt}"
    value, low, high = (_times(row, f"highest_acceleration{end}") for end in ("", "_low", "_high"))
    return f"Its d′ stays {goal} up to {value} ({low} to {high})."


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
