"""The main findings in sentences, from the tables: what each restorer does, and how well each observer searches."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from dprime.core.words import counted, name_of
from dprime.io.result_tables import grouped, read_table
from dprime.report.ceiling_findings import ceiling_findings
from dprime.report.dose_findings import dose_findings
from dprime.report.region_findings import recommended_first, region_findings
from dprime.report.restorers import notes_on, weights_and_shifts

Row = dict[str, str]


def findings(tables: Path) -> dict[str, list[tuple[str, list[str]]]]:
    """For each study: a headline for each restorer and each lesion, with a sentence for each observer."""
    fidelity, comparisons = (
        grouped(read_table(tables, name), *keys)
        for name, keys in (("fidelity", ("study", "images")), ("comparisons", ("study", "first", "second")))
    )
    found = defaultdict(list)
    for (study, images, reference), rows in comparisons.items():
        is_detailed = rows[0].get("detection_weight") or rows[0].get("shift")
        if reference != "hr" and images not in ("hr", "lr_wide") and not is_detailed and not rows[0].get("region"):
            before, after = fidelity[study, reference], fidelity[study, images]
            changes = [
                f"{name} from {_mean(before, key):.{digits}f} to {_mean(after, key):.{digits}f}{unit}"
                for name, key, digits, unit in (
                    ("MSE", "mse", 3, ""),
                    ("PSNR", "psnr", 1, " dB"),
                    ("SSIM", "ssim", 4, ""),
                )
            ]
            found[study].append(
                (
                    f"{name_of(images)} takes {changes[0]}, {changes[1]} and {changes[2]}.",
                    [*_detection(rows), *notes_on(tables, study, images)],
                )
            )
    for study, finding in (
        *weights_and_shifts(tables),
        *region_findings(tables),
        *ceiling_findings(tables),
        *dose_findings(tables),
    ):
        found[study].append(finding)
    for (study, *_), rows in grouped(read_table(tables, "search"), "study", "signal").items():
        found[study].append(_search(rows))
    return found


def _search(rows: list[Row]) -> tuple[str, list[str]]:
    def sentence(row: Row) -> str:
        def value(column: str, form: str) -> str:
            return "{:{f}} ({:{f}} to {:{f}})".format(
                *(float(row[column + end]) for end in ("", "_low", "_high")), f=form
            )

        who = f"{name_of(row['observer'])} on {name_of(row['images'])}" if several else name_of(row["observer"])
        result = (
            f"needs {value('amplitude', '.3g')}" if row["amplitude_low"] else f"proportion correct {value('pc', '.2f')}"
        )
        if row["efficiency"] and row["efficiency_low"] != "1":
            result += f"; efficiency {value('efficiency', '.2f')}"
        return f"{who}: {result} ({row['note']})." if row["note"] else f"{who}: {result}."

    several, target = len({row["images"] for row in rows}) > 1, rows[0]["matched_pc"]
    what = (
        f"the amplitude for a proportion correct of {float(target):.2f}" if target else "all observers at one amplitude"
    )
    return f"{name_of(rows[0].get('signal') or 'Lesion')}: {what}.", [sentence(row) for row in rows]


def _detection(comparisons: list[Row]) -> Iterator[str]:
    """The recommended observer comes first, and the other models are marked as secondary."""
    has_lead = any(row.get("recommended") == "True" for row in comparisons)
    for (observer,), rows in grouped(recommended_first(comparisons), "observer").items():
        who = name_of(observer) if observer.startswith("humans") else f"{name_of(observer)} observer"
        if has_lead and not observer.startswith("humans"):
            who += " (recommended)" if rows[0]["recommended"] == "True" else " (secondary)"
        verdicts = Counter(row["verdict"] for row in rows)
        tally = ", ".join(f"{verdict} in {count}" for verdict, count in verdicts.most_common())
        differences = [float(row["difference"]) for row in rows]
        span = " to ".join(dict.fromkeys(f"{value:+z.3f}" for value in (min(differences), max(differences))))
        reference = name_of(rows[0]["second"])
        text = f"{who}: AUC changes by {span} from {reference}; {tally} of {counted(len(rows), 'condition')}"
        unlearned = sum(row["learned"] == "False" and row["verdict"] == "undecided" for row in rows)
        text += f" (not learned in {unlearned})." if unlearned else "."
        needed = max(int(row.get("cases_needed_in_all") or 0) for row in rows)
        yield f"{text} Deciding would take about {needed:,} test images." if needed else text


def _mean(rows: list[Row], column: str) -> float:
    return fmean(float(row[column]) for row in rows)
