"""The findings of a study of a user's own images."""

from collections.abc import Iterator
from pathlib import Path

from dprime.core.words import name_of
from dprime.io.result_tables import grouped, read_table
from dprime.statistics.summary import in_words

Row = dict[str, str]
Finding = tuple[str, list[str]]  # a headline, and sentences


def region_findings(tables: Path) -> Iterator[tuple[str, Finding]]:
    """Each with its study."""
    detection, comparisons, fidelity, notes = (
        grouped(read_table(tables, name), "study") for name in ("detection", "comparisons", "fidelity", "notes")
    )
    for key, rows in detection.items():
        if rows[0].get("region"):
            found = list(_detection(rows, comparisons.get(key, [])))
            found.append(("Fidelity to the reference.", [_fidelity(row) for row in fidelity.get(key, [])]))
            found.append(("Notes.", [f"Region {row['region']}: {row['note']}" for row in notes.get(key, [])]))
            yield from ((key[0], each) for each in found if each[1])


def recommended_first(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: row.get("recommended") != "True")


def _detection(detection: list[Row], comparisons: list[Row]) -> Iterator[Finding]:
    aucs = {
        (_where(row), row["images"], row["observer"]): "{:.3f} ({:.3f} to {:.3f})".format(
            *(float(row[key]) for key in ("auc", "auc_low", "auc_high"))
        )
        for row in detection
    }
    if not comparisons:
        yield "Detection.", [f"{name_of(name)} in {region}: AUC {auc}." for (region, _, name), auc in aucs.items()]
    for (*_, first, second), rows in grouped(
        recommended_first(comparisons), "region", "dose", "first", "second"
    ).items():
        region = _where(rows[0])
        sentences = [
            f"{name_of(row['observer'])}{' (recommended)' if row.get('recommended') == 'True' else ''}: "
            f"AUC {aucs[region, first, row['observer']]} against "
            f"{aucs[region, second, row['observer']]}. {in_words(row).capitalize()}."
            for row in rows
        ]
        kind = "paired" if rows[0]["paired"] == "True" else "unpaired"
        yield f"Region {region}: {name_of(first)} against {name_of(second)}, {kind}.", sentences


def _where(row: Row) -> str:
    return row["region"] + _at_dose(row)


def _at_dose(row: Row) -> str:
    return f" at dose {row['dose']}" if row.get("dose") else ""


def _fidelity(row: Row) -> str:
    return f"{name_of(row['images'])}{_at_dose(row)}: PSNR {float(row['psnr']):.2f} dB, SSIM {float(row['ssim']):.4f}."
