"""What the owner of a reader study asks of `dprime read`. All of it works while the study is served."""

import csv
from collections.abc import Sequence
from pathlib import Path

from dprime.cli.mrmc_tables import print_analysis
from dprime.cli.printing import print_notes
from dprime.core.messages import not_among
from dprime.errors import DprimeError
from dprime.humans.analysis import analysis
from dprime.humans.answers import FINISHED, SET_ASIDE, Reader, by_code, readers_of, sync
from dprime.humans.marks import answer_rows, rated
from dprime.humans.study import ReaderStudy
from dprime.io.result_tables import cell


def print_progress(study: ReaderStudy) -> None:
    record, (low, high) = study.record, study.record["window"]
    print(
        f"{study.folder}: {study.method} on {', '.join(version['name'] for version in study.versions)}. Trials: "
        f"{len(record['practice'])} of practice, then {len(study.trials)} a version.\nZoom {record['zoom']}; grey "
        f"window {low:.6g} to {high:.6g}, which clips {max(each['clipped'] for each in study.versions):.2%} of pixels."
    )
    for reader in readers_of(study):
        last = f", last at {reader.answers[-1]['time'][:16].replace('T', ' ')} UTC" if reader.answers else ""
        reason = reader.marker.read_text(encoding="utf-8").strip() if reader.status == SET_ASIDE else ""
        status = f"{reader.status} ({reason})" if reason else reader.status
        print(f"  Reader {reader.name}: {len(reader.answers)} of {len(reader.order)} trials{last}; {status}")


def print_results(study: ReaderStudy) -> None:
    if not any(reader.status == FINISHED for reader in readers_of(study)):
        print("There are no results until a reader has finished.")
        return
    result = analysis(rated(study.folder), None)
    print_notes(result["notes"])
    print_analysis(result)


def set_readers_aside(study: ReaderStudy, aside: Sequence[str], back: Sequence[str], reason: str) -> None:
    """Their answers stay as they are."""
    readers = readers_of(study)

    def named(code: str) -> Reader:
        if not (reader := by_code(readers, code)):
            raise DprimeError(
                not_among("reader", code, [each.name for each in readers]) if readers else "It has no readers."
            )
        return reader

    leaving, returning = [*map(named, aside)], [*map(named, back)]
    for reader in leaving:
        reader.marker.write_text(f"{reason}\n", encoding="utf-8")
        sync(reader.marker, reader.marker.parent)
    for reader in returning:
        reader.marker.unlink(missing_ok=True)


def export_answers(study: ReaderStudy, path: Path) -> None:
    if not (rows := answer_rows(study)):
        raise DprimeError(f"{study.folder} has no scored answers yet.")
    if path.exists():
        raise DprimeError(f"{path} exists already. Name a new file.")
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows({key: cell(value) for key, value in row.items()} for row in rows)
    print(f"Wrote {len(rows)} answers to {path}.")
