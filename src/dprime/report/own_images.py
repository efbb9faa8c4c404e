"""The findings of a study of a user's own images."""

from collections.abc import Iterator

from dprime.statistics.summary import in_words
from dprime.words import name_of

Row = dict[str, str]


def region_findings(detection: list[Row], comparisons: list[Row]) -> Iterator[tuple[str, list[str]]]:
    """From one study's rows in one region: a headline for each version, and a sentence for each observer."""
    against = {(row["first"], row["observer"]): row for row in comparisons}
    for images in dict.fromkeys(row["images"] for row in detection):
        sentences, headline = [], name_of(images)
        for row in (row for row in detection if row["images"] == images):
            auc, low, high = (float(row[key]) for key in ("auc", "auc_low", "auc_high"))
            sentence = f"{name_of(row['observer'])}: AUC {auc:.3f} ({low:.3f} to {high:.3f})"
            if pair := against.get((images, row["observer"])):
                kind = "paired" if pair["paired"] == "True" else "unpaired"
                headline = f"{name_of(images)} against {name_of(pair['second'])}, {kind}"
                sentence += f", a change of {float(pair['difference']):+z.3f}: {in_words(pair)}"
            sentences.append(f"{sentence}. {row['note']}".strip())
        yield f"Region {detection[0]['region']}: {headline}.", sentences
