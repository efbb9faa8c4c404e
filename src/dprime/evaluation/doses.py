"""The rows of dose.csv, and a sentence for each."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from dprime.core.words import name_of
from dprime.statistics.dose import LEVEL, Curve, dose_saving
from dprime.statistics.roc import Roc

SAVING = ("dose_saving", "dose_saving_low", "dose_saving_high")
DOSE_METHODS = (
    "A dose saving is 1 minus the ratio of the doses at which a version and the reference have the same d′, from "
    "least-squares lines of log d′ on log dose and within the doses tested. A pooled saving matches the means of those "
    "lines over the signals. Its 95% interval holds the savings that a test does not reject, with the variance that "
    "leaving out each case in turn gives (DeLong), and is not corrected for the number of savings."
)


class AtDose(NamedTuple):
    images: str
    observer: str
    insert: Any  # what tells its signal or region from the others, if there are several
    dose: float
    roc: Roc


def dose_rows(points: Sequence[AtDose], reference: str, column: str, lead: str | None) -> Iterator[dict[str, Any]]:
    """Each version against the reference: for each insert, under the name `column`, and then pooled over several."""
    curves: dict[tuple[str, str], dict[Any, dict[float, Roc]]] = defaultdict(lambda: defaultdict(dict))
    for point in points:
        curves[point.images, point.observer][point.insert][point.dose] = point.roc
    if len({point.dose for point in points}) < 2:
        return
    for (images, observer), ours in curves.items():
        if images == reference or not (theirs := curves.get((reference, observer))):
            continue
        pairs: dict[Any, list[tuple[Curve, Curve]]] = {insert: [(ours[insert], theirs[insert])] for insert in ours}
        if len(pairs) > 1:
            pairs[None] = [pair for (pair,) in pairs.values()]
        for insert, some in pairs.items():
            saving = dose_saving(some)
            yield {
                "images": images,
                "reference": reference,
                "observer": observer,
                **({} if list(pairs) == [None] else {column: insert}),
                "pooled": len(some) > 1,
                **dict(zip(SAVING, (saving.share, saving.low, saving.high), strict=True)),
                "reference_dose": saving.reference_dose,
                "level": LEVEL,
                "recommended": observer == lead,
                "note": saving.note,
            }


def saving_in_words(row: Mapping[str, Any]) -> str:
    """Of a row, whose cells may be numbers or text."""
    share, low, high = (None if row[key] in (None, "") else float(row[key]) for key in SAVING)
    reference = name_of(row["reference"])
    if share is None:
        interval = _interval(low, high)
        return f"{row['note']} With 95% confidence it is {interval}." if interval else row["note"]
    if high is not None and high < 0:
        text = f"It needs {_percent(-share)} more dose than {reference} ({_interval(-high, low and -low)})."
    else:
        start = "It shows no saving: the estimate is" if round(share, 2) < 0 else "It saves"
        text = f"{start} {_percent(share)} of the dose of {reference} ({_interval(low, high) or 'with no bounds'})."
    return f"{text} {row['note']}".strip()


def _interval(low: float | None, high: float | None) -> str:
    if low is None:
        return "" if high is None else f"at most {_percent(high)}"
    return f"at least {_percent(low)}" if high is None else f"{_percent(low)} to {_percent(high)}"


def _percent(share: float) -> str:
    return f"{share:z.0%}".replace("-", "−")
