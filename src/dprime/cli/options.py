"""Options that several commands share."""

import re
from typing import Annotated, Any

from typer import Option

from dprime.errors import DprimeError

AsJson = Annotated[bool, Option("--json", help="Print JSON instead of tables.")]
Margin = Annotated[float, Option(min=0, max=1, help="A change in d' under this share of it counts as none.")]
Column = Annotated[
    list[str] | None,
    Option(
        metavar="ROLE=NAME",
        help="Say what a column of the table holds: label, score, case, patient, reader, treatment, correct, answer, "
        "found, row, column or ignore. Repeat for more.",
    ),
]
Positive = Annotated[str | None, Option(metavar="LABEL", help="The label that means that the signal is present.")]


def numbers_in(option: str, text: str, kind: type, counts: tuple[int, ...]) -> Any:
    try:
        if len(numbers := tuple(map(kind, re.split("[,x]", text)))) in counts:
            return numbers
    except ValueError:
        pass
    raise DprimeError(f"{option} must be a row and a column, such as 64,48, not {text!r}.")
