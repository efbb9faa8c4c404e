"""A study's methods paragraph."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from dprime.evaluation.ceiling import MEASUREMENT, METHODS
from dprime.evaluation.methods import analysis_sentences
from dprime.io.records import read_record


def study_methods(study: Mapping[str, Any], tables: Mapping[str, Sequence[Mapping[str, Any]]]) -> str:
    """The plan has said what was to be done. The tables, which have the rows of all studies, say on how many cases."""
    if study["has_files"]:
        return read_record(Path(study["folder"]))["methods"]
    detection, comparisons = (
        [row for row in tables[name] if row["study"] == study["name"] and not row.get("n_readers")]
        for name in ("detection", "comparisons")
    )
    ceilings = [METHODS[method] for method in METHODS if any(row.get("ceiling") == method for row in detection)]
    detection = [row for row in detection if row["images"] != MEASUREMENT]
    return " ".join([study["design"], *analysis_sentences(detection, comparisons, **study["analysis"]), *ceilings])
