"""How well each observer searches, in sentences and in a small table."""

from collections.abc import Sequence

from dprime.core.words import list_in_words, name_of
from dprime.evaluation.answer import with_interval
from dprime.evaluation.condition_words import Row, condition_in_words
from dprime.evaluation.small_table import SmallTable
from dprime.io.result_tables import grouped


def search_answer(rows: list[Row], variables: Sequence[str]) -> list[str]:
    """A sentence for each lesion, with the observers from the best to the worst."""
    sentences = []
    for where, group in _by_condition(rows, variables).items():
        column, what, form = _measure(group)
        ranked = [row for row in group if row.get(f"{column}_low") and not _is_the_ideal(row, column)]
        ranked.sort(key=lambda row: float(row[column]), reverse=column != "amplitude")
        values = list_in_words(f"{float(row[column]):{form}} for {_who(row, rows)}" for row in ranked)
        sentence = f"{where or 'In this search'}, {what} is {values}." if ranked else ""
        notes = [f"{_who(row, rows)}: {row['note']}." for row in group if row["note"] and not row.get("n_readers")]
        sentences.append(" ".join([sentence, *notes]).strip())
    return sentences


def search_table(rows: list[Row], variables: Sequence[str]) -> SmallTable:
    if target := rows[0].get("matched_pc"):
        columns = {"Amplitude needed": ("amplitude", ".3g")}
        caption = f"Each observer needs this amplitude of the lesion to answer {float(target):.0%} of cases rightly."
        rows = [row for row in rows if row["matched_pc"]]  # people read at one amplitude, and have their own table
        if len({row["matched_pc"] for row in rows}) > 1:
            shares = dict.fromkeys(
                f"{float(row['matched_pc']):.0%} {condition_in_words(row, variables)}" for row in rows
            )
            caption = f"Each observer needs this amplitude to answer a set share rightly: {list_in_words(shares)}."
        if any(row["efficiency"] for row in rows):
            columns["Efficiency"] = "efficiency", ".2f"
            caption += " Efficiency is the square of the ideal observer's amplitude over its own, so 1 is the ceiling."
    else:
        columns = {"Proportion correct": ("pc", ".2f")}
        caption = "The share of right yes-or-no answers, with one amplitude of each lesion for all observers."

    def cell(row: Row, column: str, form: str) -> str:
        return with_interval(row, column, form) if row[f"{column}_low"] else "not reached"

    groups = {
        where: [[_who(row, rows), *(cell(row, *each) for each in columns.values())] for row in group]
        for where, group in _by_condition(rows, variables).items()
    }
    return SmallTable(f"{caption} Intervals are 95%.", ["Observer", *columns], groups)


def _by_condition(rows: list[Row], variables: Sequence[str]) -> dict[str, list[Row]]:
    groups = {condition_in_words(group[0], variables): group for group in grouped(rows, *variables).values()}
    return {words[:1].upper() + words[1:]: group for words, group in groups.items()}


def _measure(rows: list[Row]) -> tuple[str, str, str]:
    """The column by which observers are ranked, its name in a sentence, and its format."""
    if any(row.get("efficiency") for row in rows):
        return "efficiency", "the efficiency against the ideal observer", ".2f"
    if any(row.get("amplitude_low") for row in rows):
        return "amplitude", "the amplitude that the lesion needs", ".3g"
    return "pc", "the proportion of correct answers", ".2f"


def _is_the_ideal(row: Row, column: str) -> bool:
    return column == "efficiency" and (row["observer"], row["images"]) == ("ideal", "hr")


def _who(row: Row, rows: list[Row]) -> str:
    if len({each["images"] for each in rows}) > 1:
        return f"{name_of(row['observer'])} on {name_of(row['images'])}"
    return name_of(row["observer"])
