"""Does each version of the images help detection, or hurt it? The answer in sentences, from the rows of the tables."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from dprime.core.words import NAMES, list_in_words, name_of
from dprime.evaluation.ceiling import MEASUREMENT
from dprime.evaluation.condition_words import Row, conditions_in_words
from dprime.io.result_tables import grouped

EFFECTS = {"worse": "hurts detection", "better": "helps detection", "equivalent": "neither helps nor hurts detection"}
BASELINES = {"lr": "the unrestored images (LR)", "images": "the images as given"}
FAINT = 0.25  # under this d′, a verdict says little about a restorer
CONTROLS = ("hr", "lr_wide")  # they are compared with the baseline too, but nobody has restored them


def as_text(rows: Iterable[Mapping[str, Any]]) -> list[Row]:
    """Rows as they are read from a table's file."""

    def text(value: Any) -> str:
        if value is None:
            return ""
        return f"{value:.8g}" if isinstance(value, float) else str(value)

    return [{key: text(value) for key, value in row.items()} for row in rows]


def signed(value: str | float, form: str) -> str:
    """With a true minus sign, at which no line breaks."""
    return format(float(value), form).replace("-", "−")


def with_interval(row: Row, column: str, form: str) -> str:
    """As in `0.85 (0.80 to 0.90)`."""
    value, low, high = (row.get(column + end) for end in ("", "_low", "_high"))
    if not (value and low and high) or low == high:
        return signed(value, form) if value else ""
    if math.isinf(float(high)):
        return "not measurable" if math.isinf(float(low)) else f"at least {signed(low, form)}"
    return f"{signed(value, form)} ({signed(low, form)} to {signed(high, form)})"


def span(values: Iterable[float], form: str) -> str:
    """The least and the greatest of some values."""
    ranked = sorted(values)
    return " to ".join(dict.fromkeys(signed(each, form) for each in (ranked[0], ranked[-1])))


def percent_level(comparisons: list[Row]) -> str:
    """The confidence of their intervals, in per cent, to as many digits as tell it from 100."""
    levels = sorted({100 * float(row["level"]) for row in comparisons})
    return " or ".join(dict.fromkeys(f"{level:.{3 if level < 99.5 else 4}g}" for level in levels))


def leading_observer(detection: list[Row]) -> str:
    """The recommended one or, if that did not run, the first."""
    rows = [row for row in detection if row["images"] != MEASUREMENT] or detection
    return next((row for row in rows if row.get("recommended") == "True"), rows[0])["observer"]


def against_baseline(comparisons: list[Row], observer: str) -> list[Row]:
    """One observer's comparisons with the unrestored images or, where a study has none of those, with hr."""
    rows = [row for row in comparisons if row["observer"] == observer]
    return [row for row in rows if row["second"] != "hr"] or rows


def judged_versions(comparisons: list[Row], observer: str) -> dict[str, list[Row]]:
    """The comparisons of each version whose worth is in question. A user's own come before dprime's."""
    rows = against_baseline(comparisons, observer)
    rows = [row for row in rows if row["first"] not in CONTROLS] or rows
    rows.sort(key=lambda row: row["first"] in NAMES)
    return {images: its for (images,), its in grouped(rows, "first").items()}


def verdict_sentences(rows: list[Row], variables: Sequence[str], margin: float) -> str:
    """Of one version and one observer: the verdict in each condition, and the size of the change."""
    version, baseline = name_of(rows[0]["first"]), BASELINES.get(rows[0]["second"]) or name_of(rows[0]["second"])
    by_verdict = {verdict: its for (verdict,), its in grouped(rows, "verdict").items()}

    def where(verdict: str) -> str:
        return f" {conditions_in_words(by_verdict[verdict], rows, variables)}".rstrip()

    sentences = [f"{effect}{where(verdict)}" for verdict, effect in EFFECTS.items() if verdict in by_verdict]
    if sentences:
        sentences = [f"Compared with {baseline}, {version} {sentences[0]}.", *(f"It {each}." for each in sentences[1:])]
    if "undecided" in by_verdict:
        question = f"whether {version} is better or worse than {baseline}" if not sentences else "either way"
        sentences.append(f"These cases cannot tell {question}{where('undecided')}.")
    sentences += _size_of_change(rows, margin)
    if all(row.get("psnr_change") for row in rows):
        sentences.append(f"PSNR changes by {span((float(row['psnr_change']) for row in rows), '+z.1f')} dB.")
    return " ".join([*sentences, *_what_would_decide(by_verdict.get("undecided", []))])


def _size_of_change(rows: list[Row], margin: float) -> Iterator[str]:
    measured = [row for row in rows if math.isfinite(float(row["dprime_change_high"]))]
    if len(rows) == 1 and measured:
        within = f", which is within the margin of {100 * margin:g}%" if rows[0]["verdict"] == "equivalent" else ""
        change = with_interval(rows[0], "dprime_change", "+z.1%").replace("(", f"({percent_level(rows)}% interval ")
        yield f"Detectability d′ changes by {change}{within}."
    elif len(measured) == len(rows):
        changes = span((float(row["dprime_change"]) for row in rows), "+z.1%")
        yield f"Over the conditions, detectability d′ changes by {changes}."
    else:  # a d′ near zero, or an AUC of 1, allows no ratio
        yield f"The AUC changes by {span((float(row['difference']) for row in rows), '+z.3f')}."


def _what_would_decide(undecided: list[Row]) -> Iterator[str]:
    needed = [int(row["cases_needed_in_all"]) for row in undecided if row.get("cases_needed_in_all")]
    if any(row.get("learned") == "False" for row in undecided):
        yield "An observer or a restorer has not learned, so it needs more training."
    elif saturated := sum(row.get("saturated") == "True" for row in undecided):
        where = "The" if saturated == len(undecided) else f"In {saturated} of the undecided conditions, the"
        yield f"{where} signal is so easy to detect that few cases are missed, so try a fainter one."
    elif needed and len(undecided) == 1:
        given = int(undecided[0]["cases_in_all"])
        yield f"About {needed[0]:,} test images would decide it, in place of these {given:,}."


def detectability_sentence(detection: list[Row], observer: str) -> str:
    """For results in which no two versions are compared."""
    parts = []
    for (images,), rows in grouped([row for row in detection if row["observer"] == observer], "images").items():
        values = with_interval(rows[0], "dprime", "z.2f")
        if len(rows) > 1:
            values = span((float(row["dprime"]) for row in rows), "z.2f")
        parts.append(f"{values} on {name_of(images)}")
    return f"The detectability d′ of the signal is {list_in_words(parts)}."


def answer(detection: list[Row], comparisons: list[Row], variables: Sequence[str], margin: float) -> list[str]:
    """A paragraph for each version, by the leading observer."""
    observer = leading_observer(detection)
    versions = judged_versions(comparisons, observer).values()
    paragraphs = [verdict_sentences(rows, variables, margin) for rows in versions]
    if not paragraphs:
        return [detectability_sentence(detection, observer)]
    dprimes = [float(row["dprime"]) for row in detection if row["observer"] == observer and row["images"] != "hr"]
    if max(dprimes, default=FAINT) < FAINT:
        paragraphs[-1] += " The observer does little better than guessing on every version, so try a stronger signal."
    return paragraphs
