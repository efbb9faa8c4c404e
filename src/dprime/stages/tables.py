"""Write one study's tables."""

from collections.abc import Sequence
from pathlib import Path

from dprime.claims.search import SEARCH_CLAIMS
from dprime.claims.super_resolution import CLAIMS
from dprime.claims.verdicts import judge
from dprime.formats import Settings
from dprime.tables.false_alarms import false_alarms, read_readings
from dprime.tables.files import write_table
from dprime.tables.results import read_results
from dprime.tables.rows import ROWS
from dprime.tables.search_rows import SEARCH_ROWS
from dprime.tables.tradeoffs import notes, tradeoffs


def tabulate_study(settings: Settings, output: Path, *, results: Sequence[Path]) -> None:
    study = read_results(settings, results)
    tables = {name: rows(study) for name, rows in (ROWS | SEARCH_ROWS).items()} | {
        "claims": judge((CLAIMS | SEARCH_CLAIMS).get(study.study, []), study),
        "tradeoffs": tradeoffs(study),
        "notes": notes(study),
        "false_alarms": false_alarms(list(read_readings(settings, results))),
    }
    for name, table in tables.items():
        write_table(output / f"{name}.csv", ({"study": study.study} | row for row in table))
