"""A study's methods, in paragraphs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dprime.core.words import name_of
from dprime.evaluation.ceiling import MEASUREMENT, METHODS
from dprime.evaluation.methods import analysis_sentences, how_it_was_run
from dprime.io.records import read_record
from dprime.io.result_tables import grouped
from dprime.report.findings import Tables
from dprime.report.restorer_findings import notes_with_conditions


def study_methods(study: Mapping[str, Any], tables: Tables) -> list[str]:
    """The plan has said what was to be done. The study's tables say on how many cases, and how models were run."""
    if study["has_files"]:
        return [read_record(Path(study["folder"]))["methods"]]
    detection, comparisons = (
        [row for row in tables[name] if not row.get("n_readers")] for name in ("detection", "comparisons")
    )
    ceilings = [METHODS[method] for method in METHODS if any(row.get("ceiling") == method for row in detection)]
    detection = [row for row in detection if row["images"] != MEASUREMENT]
    images, restorers, observers = study["design"]
    for (name,), rows in grouped(tables["notes"], "images").items():
        if name != MEASUREMENT:
            notes = notes_with_conditions(rows, detection, study["variables"])
            restorers = f"{restorers} {how_it_was_run(name_of(name), notes)}"
    analysis = " ".join([*analysis_sentences(detection, comparisons, **study["analysis"]), *ceilings])
    return [paragraph for paragraph in (images, restorers, observers, analysis) if paragraph]
