"""Add human readers to the tables of a study of a user's images."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dprime.humans.file_source import scores_file
from dprime.io.records import Settings
from dprime.io.result_tables import read_table, write_table
from dprime.io.score_files import read_score_file
from dprime.report.tables.human_rows import HUMAN_ROWS
from dprime.report.tables.readings import InForce, Model, read_panels


def add_readers(output: Path, *, evaluated: Path, checks: Sequence[Path] = (), **settings: Any) -> None:
    def in_force(version: Settings) -> InForce:
        name, variables = version["images"], version["variables"]
        scores = read_score_file(scores_file(evaluated, variables["region"], name))
        models = [Model(observer, variables, each.score) for observer, each in scores.items()]
        return InForce(models, [first for first in settings["images"][:1] if first != name])

    shutil.copytree(evaluated, output, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".snakemake_timestamp"))
    panels = read_panels(settings, checks, in_force)
    for name, rows in HUMAN_ROWS.items():
        before = read_table(output, name) if (output / f"{name}.csv").exists() else []
        write_table(output / f"{name}.csv", [*before, *({"study": settings["study"]} | row for row in rows(panels))])
