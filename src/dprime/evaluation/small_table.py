"""The small table that goes with an answer: each version's d′, its change and its verdict, under any ceiling."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dprime.core.words import name_of
from dprime.evaluation.answer import CONTROLS, against_baseline, leading_observer, percent_level, signed, with_interval
from dprime.evaluation.ceiling import BOUND, MEASUREMENT
from dprime.evaluation.condition_words import Row, condition_in_words
from dprime.io.result_tables import grouped

MOST_LINES = 16

Line = list[str]


@dataclass
class SmallTable:
    caption: str
    heads: Line
    groups: dict[str, list[Line]]  # the lines of each condition, by its words

    def as_text(self) -> str:
        """In columns, for a terminal."""
        lines = [self.heads, *(line for group in self.groups.values() for line in group)]
        widths = [max(len(line[column]) for line in lines) for column in range(len(self.heads))]

        def aligned(line: Line) -> str:
            return "  " + "   ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip()

        text = [aligned(self.heads)]
        for condition, group in self.groups.items():
            text += [f"{condition}:"] if condition else []
            text += map(aligned, group)
        return "\n".join(text)


def verdict_table(detection: list[Row], comparisons: list[Row], variables: Sequence[str]) -> SmallTable:
    observer = leading_observer(detection)
    rows = [row for row in detection if row["observer"] == observer]
    compared = against_baseline(comparisons, observer)
    baseline = compared[0]["second"] if compared else rows[0]["images"]
    # A restorer's own variables, such as its depth, do not bear on the baseline. They go into its line's name.
    shared = [name for name in variables if any(row.get(name) for row in rows if row["images"] == baseline)]
    others = [name for name in variables if name not in shared]
    changes = grouped(compared, "first", *variables)
    ideals = [row for row in detection if row["images"] == MEASUREMENT]

    groups = {}
    for key, group in grouped(rows, *shared).items():
        group.sort(key=lambda row: (row["images"] != "hr", row["images"] != baseline))
        lines = list(_ceiling(group, ideals, shared))
        for row in group:
            name = f"{name_of(row['images'])} {condition_in_words(row, others)}".strip()
            (change,) = changes.get((row["images"], *(row.get(each, "") for each in variables)), [{}])
            verdict = "baseline" if row["images"] == baseline and compared else change.get("verdict", "")
            if row.get("learned") == "False":
                verdict = f"{verdict}; has not learned".removeprefix("; ")
            dprime, percent = with_interval(row, "dprime", "z.2f"), with_interval(change, "dprime_change", "+z.1%")
            lines.append([name, dprime, percent, verdict])
        words = condition_in_words(dict(zip(shared, key, strict=True)), shared)
        groups[words[:1].upper() + words[1:]] = lines

    shown = _few_of(groups)
    caption = _caption(observer, rows, compared)
    if len(shown) < len(groups):
        caption += f" This shows {len(shown)} of the {len(groups)} conditions."
    table = SmallTable(caption, ["Images", "d′", f"Change from {name_of(baseline)}", "Verdict"], shown)
    if not compared:
        table.heads = table.heads[:2]
        table.groups = {words: [line[:2] for line in lines] for words, lines in shown.items()}
    return table


def _ceiling(group: list[Row], ideals: list[Row], variables: Sequence[str]) -> Iterator[Line]:
    """The ideal observer's line, where that observer is known."""
    row = next((row for row in group if row.get("ceiling") and row["images"] not in CONTROLS), None)
    if row and row["ceiling"] != BOUND:
        its_own = (each for each in ideals if all(each.get(name) in ("", None, row.get(name)) for name in variables))
        dprime = next((with_interval(each, "dprime", "z.2f") for each in its_own), None)
        yield ["Ideal observer", dprime or signed(row["ceiling_dprime"], "z.2f"), "", "ceiling"]


def _few_of(groups: dict[str, list[Line]]) -> dict[str, list[Line]]:
    """As many conditions as keep the table small. They are evenly spread, so no result has a say in the choice."""
    names = list(groups)
    count = max(1, MOST_LINES // max(map(len, groups.values())))
    if count >= len(names):
        return groups
    places = [len(names) // 2] if count == 1 else [round(i * (len(names) - 1) / (count - 1)) for i in range(count)]
    return {names[place]: groups[names[place]] for place in places}


def _caption(observer: str, rows: list[Row], compared: list[Row]) -> str:
    caption = f"Observer: {name_of(observer)}"
    if rows[0].get("recommended") == "True":
        caption += ", the one recommended for this task"
    caption += ". A higher d′ means that the signal is easier to detect. In brackets are 95% confidence intervals."
    if compared and (level := percent_level(compared)) != "95":
        caption += (
            f" Those of the changes are {level}%, which is stricter. That allows for making several comparisons, or "
            "for looking at a result before all the images are in."
        )
    return caption
