"""What each study found, from its tables: the answer with its small table, and then the further findings."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from dprime.core.words import list_in_words, name_of
from dprime.evaluation.answer import answer, judged_versions, leading_observer, verdict_sentences
from dprime.evaluation.condition_words import Row
from dprime.evaluation.small_table import SmallTable, verdict_table
from dprime.io.result_tables import TABLES, read_table
from dprime.report.ceiling_findings import ceiling_finding
from dprime.report.dose_findings import dose_findings
from dprime.report.restorer_findings import Finding, false_alarm_findings, note_findings, tradeoff_findings
from dprime.report.search_findings import search_answer, search_table

Tables = Mapping[str, list[Row]]  # the rows of one study, by the name of their table


@dataclass
class Findings:
    answer: list[str]  # paragraphs
    table: SmallTable
    further: list[Finding]
    of_readers: list[Finding]  # those of the further findings that tell of human readers
    notes: list[Finding]  # what must be known to read the numbers rightly
    verdicts: list[Row]  # the comparisons that the answer rests on


def tables_by_study(folder: Path) -> dict[str, Tables]:
    studies: dict[str, dict[str, list[Row]]] = defaultdict(lambda: {name: [] for name in TABLES})
    for name in TABLES:
        for row in read_table(folder, name):
            studies[row["study"]][name].append(row)
    return dict(studies)


def findings(tables: Tables, variables: Sequence[str], margin: float) -> Findings:
    detection, comparisons, of_hr_trained = tables["detection"], _with_psnr(tables, variables), []
    if {"own", "hr"} <= {row.get("trained_on") for row in comparisons}:
        # Observers that are trained on the images that they read give the answer. The others are second opinions.
        of_hr_trained = [row for row in comparisons if row["trained_on"] == "hr"]
        detection, comparisons = (_without_hr_trained(rows) for rows in (detection, comparisons))
    observer = leading_observer(detection)
    versions = judged_versions(comparisons, observer)
    paragraphs = answer(detection, comparisons, variables, margin)
    table, further, of_readers = verdict_table(detection, comparisons, variables), [], []

    if tables["search"] and versions:
        searching = "How well each observer searches", search_answer(tables["search"], variables)
        further.append(searching)
        if _readers(detection):
            of_readers.append(searching)
    elif tables["search"]:
        paragraphs, table = search_answer(tables["search"], variables), search_table(tables["search"], variables)
    if savings := list(dose_findings(tables, variables)):
        further += [("At equal dose" if tables["dose"] else "At equal acceleration", paragraphs)] if versions else []
        paragraphs = [saving.answer for saving in savings]
        further += [(saving.title, saving.details) for saving in savings if saving.details]

    others = [row for row in comparisons if row["observer"] != observer]
    opinions, readers = _second_opinions(others, variables, margin), _readers(others)
    of_readers += [opinion for name, opinion in opinions.items() if name in readers]
    further += [
        *opinions.values(),
        *_second_opinions(of_hr_trained, variables, margin, note=", trained on HR images").values(),
        *ceiling_finding(tables),
        *tradeoff_findings(tables, variables),
        *false_alarm_findings(tables, variables),
    ]
    verdicts = [row for rows in versions.values() for row in rows]
    return Findings(paragraphs, table, further, of_readers, list(note_findings(tables, variables)), verdicts)


def overall_answer(studies: Mapping[str, Findings]) -> str:
    """Of several studies, by their titles. It is empty unless two or more of them judge a restorer."""
    judging = {title: each.verdicts for title, each in studies.items() if each.verdicts}
    if len(judging) < 2:
        return ""

    counts = Counter(row["verdict"] for rows in judging.values() for row in rows)
    sentences = [
        f"Of {counts.total()} comparisons with unrestored images, restoration helps detection in {counts['better']}, "
        f"hurts it in {counts['worse']} and does neither in {counts['equivalent']}."
    ]
    if counts["undecided"]:
        sentences.append(f"The cases cannot tell in {counts['undecided']}.")
    for verdict, changes in (("better", "gains"), ("worse", "losses")):
        if titles := [title for title, rows in judging.items() if any(row["verdict"] == verdict for row in rows)]:
            sentences.append(f"The {changes} are under {list_in_words(f'“{title}”' for title in titles)}.")
    return " ".join(sentences)


def _with_psnr(tables: Tables, variables: Sequence[str]) -> list[Row]:
    """The comparisons, with what the usual measure says of the same two versions."""

    def psnr(images: str, comparison: Row) -> float | None:
        for row in tables["fidelity"]:
            if row["images"] == images and all(row.get(name) in (None, "", comparison.get(name)) for name in variables):
                return float(row["psnr"])
        return None

    rows = []
    for row in tables["comparisons"]:
        after, before = psnr(row["first"], row), psnr(row["second"], row)
        rows.append(row if after is None or before is None else row | {"psnr_change": str(after - before)})
    return rows


def _readers(rows: list[Row]) -> set[str]:
    """The observers that are people."""
    return {row["observer"] for row in rows if row.get("n_readers")}


def _without_hr_trained(rows: list[Row]) -> list[Row]:
    return [row | {"trained_on": ""} for row in rows if row["trained_on"] != "hr"]


def _second_opinions(
    comparisons: list[Row], variables: Sequence[str], margin: float, note: str = ""
) -> dict[str, Finding]:
    """By observer. PSNR is the same for all, so it is not said again."""
    comparisons, opinions = [row | {"psnr_change": ""} for row in comparisons], {}
    for observer in dict.fromkeys(row["observer"] for row in comparisons):
        title = f"A second opinion: {name_of(observer)}{note}"
        versions = judged_versions(comparisons, observer).values()
        opinions[observer] = title, [verdict_sentences(rows, variables, margin) for rows in versions]
    return opinions
