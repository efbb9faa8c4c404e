"""Write one study's tables."""

from collections.abc import Sequence
from pathlib import Path

from dprime.claims.search import SEARCH_CLAIMS
from dprime.claims.super_resolution import CLAIMS
from dprime.claims.verdicts import judge
from dprime.formats import Settings
from dprime.tables.files import TABLES, write_table
from dprime.tables.results import read_results
from dprime.tables.rows import ROWS
from dprime.tables.search_rows import SEARCH_ROWS


def tabulate_study(settings: Settings, output: Path, *, results: Sequence[Path]) -> None:
    study = read_results(settings, results)
    for name in TABLES:
        table = (
            judge((CLAIMS | SEARCH_CLAIMS).get(study.study, []), study)
            if name == "claims"
            else (ROWS | SEARCH_ROWS)[name](study)
        )
        write_table(output / f"{name}.csv", ({"study": study.study} | row for row in table))
