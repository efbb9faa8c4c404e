"""What a run prints at its end."""

from collections import Counter
from pathlib import Path
from textwrap import fill

from dprime.io.result_tables import read_table
from dprime.report.findings import findings


def print_summary(results: str) -> None:
    tables = Path(results, "tables")
    lines = [""]
    for study, restorers in findings(tables).items():
        lines.append(study)
        for fidelity, observers in restorers:
            lines += [f"  {fidelity}", *(f"    {sentence}" for sentence in observers)]
    if verdicts := Counter(row["verdict"] for row in read_table(tables, "claims")):
        tally = "; ".join(f"{verdict}: {count}" for verdict, count in verdicts.most_common())
        lines += ["", f"{verdicts.total()} published findings, at this preset's sizes. {tally.capitalize()}."]
    lines += ["", f"Report:  {results}/report.html", f"Tables:  {results}/tables/", f"Figures: {results}/figures/", ""]
    print("\n".join(fill(line, 118, subsequent_indent="      ") for line in lines), flush=True)
