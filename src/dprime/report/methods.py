"""A study's methods paragraph."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from dprime.evaluation.methods import AUC, comparisons_sentence
from dprime.io.records import read_record


def study_methods(study: Mapping[str, Any], detection: Sequence[Mapping[str, Any]]) -> str:
    """The plan has said what was to be done. `detection`, the rows of all studies, says on how many cases."""
    if study["has_files"]:
        return read_record(Path(study["folder"]))["methods"]
    rows = [row for row in detection if row["study"] == study["name"] and not row.get("n_readers")]
    tested = " or ".join(f"{each:,}" for each in sorted({int(row["n_absent"]) + int(row["n_present"]) for row in rows}))
    sentences = [
        study["design"],
        f"All choices were made on validation cases, and results are from {tested} separate test cases.",
    ]
    sentences.append(f"{AUC}, and leaves out the variation between trainings.")
    if len({row["images"] for row in rows}) > 1:
        sentences.append(comparisons_sentence("Versions were compared", True, study["margin"]))
    return " ".join(sentences)
