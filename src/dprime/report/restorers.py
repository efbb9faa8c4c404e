"""In sentences: what a detection loss buys, what unfamiliar images cost, and what must be known of a restorer."""

from collections.abc import Iterator
from pathlib import Path

from dprime.core.words import name_of
from dprime.io.result_tables import grouped, read_table

Row = dict[str, str]
Finding = tuple[str, tuple[str, list[str]]]  # a study, and a headline with its sentences
MOST_NOTES = 6


def notes_on(tables: Path, study: str, images: str) -> list[str]:
    rows = (row for row in read_table(tables, "notes") if (row["study"], row.get("images")) == (study, images))
    notes = list(dict.fromkeys(row["note"] for row in rows))
    return notes if len(notes) <= MOST_NOTES else [*notes[:MOST_NOTES], "The table of notes has more."]


def weights_and_shifts(tables: Path) -> Iterator[Finding]:
    keys = "study", "images", "detection_weight", "shift"
    alarms = grouped(read_table(tables, "false_alarms"), *keys)
    for key, rows in grouped(read_table(tables, "tradeoffs"), *keys).items():
        study, images, weight, shift = key
        by_reference = grouped(rows, "against")
        if not (weight or shift) or ("lr",) not in by_reference:
            continue
        what = filter(None, [f"detection weight {weight}" if weight else "", shift.replace("_", " ")])
        gain = float(by_reference["lr",][0]["psnr_change"])
        sentences = [_against("LR", by_reference["lr",])]
        if unweighted := by_reference.get(("mse_only",)):
            sentences.append(_against("weight 0", unweighted))
        if bound := by_reference.get(("best_lr",)):
            best = f"{name_of(bound[0]['against_observer'])} on {name_of(bound[0]['against_images'])}"
            sentences.append(_against(f"the best LR observer found ({best})", bound))
        if judged := [_alarms(row) for row in alarms.get(key, []) if row["verdict"]]:
            sentences.append(f"False alarms of observers trained on HR: {'; '.join(judged)}.")
        yield study, (f"{name_of(images)}, {', '.join(what)}: PSNR {gain:+z.2f} dB from LR.", sentences)


def _against(reference: str, rows: list[Row]) -> str:
    parts = [
        f"{name_of(row['observer'])}{' trained on HR' if row.get('trained_on') == 'hr' else ''} "
        f"{float(row['difference']):+z.3f} ({row['verdict']})"
        for row in rows
        if row["verdict"] != "equivalent"
    ]
    if len(parts) < len(rows):
        parts.append(f"equivalent for {'the other observers' if parts else 'every observer'}")
    return f"AUC against {reference}: {'; '.join(parts)}."


def _alarms(row: Row) -> str:
    rate, over_hr, over_lr = (float(row[key]) for key in ("false_alarms", "over_hr", "over_lr"))
    return f"{name_of(row['observer'])} {rate:.1%} (HR {rate - over_hr:.1%}, LR {rate - over_lr:.1%}: {row['verdict']})"
