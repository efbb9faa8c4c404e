"""Write one study's tables."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from dprime.io.result_tables import write_table
from dprime.report.papers.humans import human_claims
from dprime.report.papers.search import SEARCH_CLAIMS
from dprime.report.papers.super_resolution import CLAIMS
from dprime.report.papers.verdicts import judge
from dprime.report.tables.doses import acceleration, dose
from dprime.report.tables.false_alarms import false_alarms, read_readings
from dprime.report.tables.human_rows import HUMAN_ROWS
from dprime.report.tables.level import study_level
from dprime.report.tables.read_results import read_results
from dprime.report.tables.readings import simulated_panels
from dprime.report.tables.rows import ROWS
from dprime.report.tables.search_rows import SEARCH_ROWS
from dprime.report.tables.tradeoffs import notes, tradeoffs


def tabulate_study(output: Path, *, results: Sequence[Path], **settings: Any) -> None:
    study = read_results(settings, results)
    panels = simulated_panels(settings, results, study)
    claims = (CLAIMS | SEARCH_CLAIMS).get(study.study, []) + human_claims(study.study, panels)
    study.level = study_level(study, claims, settings["may_stop"])
    tables = {name: rows(study) for name, rows in (ROWS | SEARCH_ROWS).items()} | {
        "claims": judge(claims, study),
        "tradeoffs": tradeoffs(study),
        "dose": dose(study),
        "acceleration": acceleration(study),
        "notes": notes(study),
        "false_alarms": false_alarms(list(read_readings(settings, results))),
    }
    tables |= {name: chain(tables.get(name, ()), rows(panels)) for name, rows in HUMAN_ROWS.items()}
    for name, table in tables.items():
        write_table(output / f"{name}.csv", ({"study": study.study} | row for row in table))
