"""A study's conditions in words, as in "at signal length 6 or 7"."""

from collections.abc import Mapping, Sequence

from dprime.core.words import list_in_words
from dprime.io.result_tables import grouped

Row = dict[str, str]

PHRASES = {
    "signal_length": "at signal length {}",
    "layers": "with {} layers",
    "blocks": "with {} residual blocks",
    "training_images": "with {} training images",
    "detection_weight": "at detection weight {}",
    "trained_on": "for an observer trained on {} images",
    "shift": "with {}",
    "signal": "for the {}",
    "insert": "for the {} mm insert",
    "dose": "at dose {}",
    "acceleration": "at acceleration {}",
    "region": "in region {}",
}
VALUES = {
    ("trained_on", "own"): "these",
    ("trained_on", "hr"): "HR",
    ("shift", "as_trained"): "no shift",
    ("signal", "either"): "lesion of either kind",
}
MOST_PHRASES = 5  # a longer list is easier to read in a table


def condition_in_words(row: Mapping[str, str], variables: Sequence[str]) -> str:
    """Of those variables that bear on the row."""
    phrases = [_phrase(variable, [row[variable]]) for variable in variables if row.get(variable)]
    if phrases and all(phrase.startswith("with ") for phrase in phrases):
        return f"with {list_in_words(phrase.removeprefix('with ') for phrase in phrases)}"
    return " ".join(phrases)


def conditions_in_words(some: list[Row], among: list[Row], variables: Sequence[str]) -> str:
    """Names the conditions of `some` rows, by as few variables as tell them from the rest of `among`."""
    varying = [variable for variable in variables if len({row.get(variable) for row in among}) > 1]
    if not varying:
        return ""
    if len(some) == len(among):
        if len(varying) == 1:
            return _phrase(varying[0], [row[varying[0]] for row in some], "and")
        return f"in all {len(among)} conditions"
    for variable in varying:
        values = [row[variable] for row in some]
        if sum(row[variable] in values for row in among) == len(some):
            return _phrase(variable, values)
    *outer, last = varying
    everywhere, phrases = grouped(among, *outer), []
    for key, rows in grouped(some, *outer).items():
        within = "" if len(rows) == len(everywhere[key]) else _phrase(last, [row[last] for row in rows])
        phrases.append(f"{condition_in_words(rows[0], outer)} {within}".strip())
    if len(phrases) > MOST_PHRASES:
        return f"in {len(some)} of the {len(among)} conditions, such as {phrases[0]}"
    return list_in_words(phrases, ";" if len(phrases) > 2 else ",")


def _phrase(variable: str, values: Sequence[str], word: str = "or") -> str:
    listed = list_in_words((_value(variable, value) for value in dict.fromkeys(values)), word=word)
    if variable in PHRASES:
        return PHRASES[variable].format(listed)
    return f"at {variable.rpartition('.')[2]} {listed}"


def _value(variable: str, value: str) -> str:
    if variable == "training_images":
        return f"{float(value):,.0f}"
    return VALUES.get((variable, value), value.replace("_", " ") if variable == "shift" else value)
