"""What a run prints at its end: the opening of its report."""

from collections import Counter
from pathlib import Path
from textwrap import fill

from dprime.core.words import list_in_words
from dprime.io.records import Settings
from dprime.report.findings import findings, overall_answer, tables_by_study
from dprime.report.terms import versions_in_words
from dprime.report.titles import title_of

WIDTH = 100


def print_summary(content: Settings, results: str) -> None:
    """`content` is what the report is written from."""
    tables, found, blocks = tables_by_study(Path(results, "tables")), {}, []
    for study in content["studies"]:
        title = title_of(study)
        found[title] = each = findings(tables[study["name"]], study["variables"], content["config"]["margin"])
        notes = [f"{about}: {' '.join(sentences)}" for about, sentences in (*each.of_readers, *each.notes)]
        blocks += [f"{title}\n{'=' * len(title)}", *(fill(paragraph, WIDTH) for paragraph in each.answer)]
        about = " ".join(filter(None, [each.table.caption, study["task"], versions_in_words(study), *study["notes"]]))
        blocks += [each.table.as_text(), *(fill(text, WIDTH) for text in (about, *notes))]
    blocks.append(fill(overall_answer(found), WIDTH))
    if verdicts := Counter(row["verdict"] for each in tables.values() for row in each["claims"]):
        tally = list_in_words(f'{count} "{verdict}"' for verdict, count in verdicts.most_common())
        blocks.append(fill(f"The papers' {verdicts.total()} claims got these verdicts: {tally}.", WIDTH))
    if content["config"]["preset"] == "smoke" and not all(study["has_files"] for study in content["studies"]):
        blocks.append("The preset smoke only shows that the pipeline runs. Its numbers mean nothing.")
    blocks.append(f"Report:  {results}/report.html\nTables:  {results}/tables/\nFigures: {results}/figures/")
    print("\n" + "\n\n".join(filter(None, blocks)), flush=True)
