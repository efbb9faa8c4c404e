"""In sentences: what a detection loss buys, which false alarms a restorer adds, and what else must be known of it."""

from collections.abc import Iterator, Mapping, Sequence

from dprime.core.words import name_of
from dprime.evaluation.answer import span
from dprime.evaluation.ceiling import MEASUREMENT
from dprime.evaluation.condition_words import Row, conditions_in_words
from dprime.io.result_tables import grouped

Finding = tuple[str, list[str]]  # a title, and sentences
MOST_NOTES = 6
REFERENCES = {"mse_only": "the same network trained on MSE alone", "best_lr": "the best observer found on LR images"}
ALARMS = {"more": "raises the false alarms", "no more": "adds no false alarms", "undecided": "may add false alarms"}


def tradeoff_findings(tables: Mapping[str, list[Row]], variables: Sequence[str]) -> Iterator[Finding]:
    for (against,), its in grouped(tables["tradeoffs"], "against").items():
        if against not in REFERENCES:
            continue
        sentences = []
        for (images, observer), rows in grouped(its, "images", "observer").items():
            verdicts = [
                f"{verdict} {conditions_in_words(some, rows, variables)}".strip()
                for (verdict,), some in grouped(rows, "verdict").items()
            ]
            sentences.append(f"For the observer {name_of(observer)}, {name_of(images)} is {'; '.join(verdicts)}.")
        yield f"Against {REFERENCES[against]}", sentences


def false_alarm_findings(tables: Mapping[str, list[Row]], variables: Sequence[str]) -> Iterator[Finding]:
    sentences = []
    judged = [row for row in tables["false_alarms"] if row["verdict"]]
    for (images, observer), rows in grouped(judged, "images", "observer").items():
        verdicts = [
            f"{ALARMS[verdict]} {conditions_in_words(some, rows, variables)}".strip()
            for (verdict,), some in grouped(rows, "verdict").items()
        ]
        rate, on_hr, on_lr = (
            span((float(row["false_alarms"]) - float(row.get(excess, 0)) for row in rows), ".1%")
            for excess in ("", "over_hr", "over_lr")
        )
        sentences.append(
            f"For the observer {name_of(observer)}, {name_of(images)} {'; it '.join(verdicts)}. "
            f"Their rate is {rate}, against {on_lr} on LR and {on_hr} on HR."
        )
    if sentences:
        yield "False alarms of observers that were trained on HR images", sentences


def note_findings(tables: Mapping[str, list[Row]], variables: Sequence[str]) -> Iterator[Finding]:
    """Those of each restorer, and of each region of a user's images."""
    for (images, region), rows in grouped(tables["notes"], "images", "region").items():
        if images != MEASUREMENT:  # those say why there is no ceiling
            notes = notes_with_conditions(rows, tables["detection"], variables)
            if len(notes) > MOST_NOTES:
                notes = [*notes[:MOST_NOTES], "tables/notes.csv has more."]
            yield f"About {f'region {region}' if region else name_of(images)}", notes


def notes_with_conditions(notes: list[Row], detection: list[Row], variables: Sequence[str]) -> list[str]:
    """One version's notes, each once. One that holds in only some of its conditions begins by naming them."""
    named = [name for name in variables if name != "region" and any(row.get(name) for row in notes)]

    def conditions(rows: list[Row]) -> list[Row]:
        return [dict(zip(named, values, strict=True)) for values in grouped(rows, *named)]

    every = conditions([row for row in detection if row["images"] == notes[0].get("images")])
    sentences = []
    for (note,), rows in grouped(notes, "note").items():
        some = conditions(rows)
        where = conditions_in_words(some, every, named) if len(some) < len(every) else ""
        sentences.append(f"{where[0].upper()}{where[1:]}: {note}" if where else note)
    return sentences
