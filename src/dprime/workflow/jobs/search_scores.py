"""Score one observer on one version of a search task."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from dprime.core.chunks import Split
from dprime.io.records import Settings, read_record, write_record
from dprime.observers.scanner import Scanner
from dprime.observers.scoring import validation_summary, write_scores
from dprime.simulation.matching import trials_about
from dprime.simulation.search_images import SearchVersion
from dprime.simulation.trials import Observer, barred, peaks, run_trials
from dprime.statistics.search import Trials, best_pc
from dprime.training.weights import load_network


def score_search(
    settings: Settings,
    output: Path,
    *,
    backgrounds: Sequence[Path],
    images: Path,
    observer: Path,
    restorer: Path | None = None,
) -> None:
    """Writes scores.csv at the reference amplitude, trials.npz at every amplitude, and maps.npz with three cases."""
    version = SearchVersion.open(settings, backgrounds, images, restorer)
    task, name = version.task, settings["observer"]
    scanners = read_record(observer).get("scanners")
    reader: Observer = Scanner.load(observer, name) if scanners else load_network(observer, task.device)
    targets = [lesion["matched_pc"] for lesion in task.lesions]
    target = float(np.mean(targets)) if all(targets) and read_record(images)["inserted"] else None

    def run(split: Split, gains: Sequence[float], most: int | None) -> Trials:
        count = settings[f"{split}_images"]
        return run_trials(reader, version, split, min(count, most or count), gains)

    validation, test = trials_about(target, run)
    thresholds = best_pc(validation)[1]
    np.savez(output / "trials.npz", thresholds=thresholds, **vars(test))
    write_scores(
        output / "scores.csv",
        {"label": test.labels, "case": test.groups, settings["column"]: test.scores[:, test.reference]},
    )
    np.savez(output / "maps.npz", **_pictures(reader, version, test, thresholds[test.reference]))
    # One that cannot see the reference amplitude may still have learned: it is judged at its highest.
    summary = validation_summary(validation.scores[:, -1], validation.labels)
    summary["validation_auc"] = validation_summary(validation.scores[:, validation.reference], validation.labels)[
        "validation_auc"
    ]
    if scanners:  # its template is in closed form: if it is at chance, that is its result
        summary |= scanners[name] | {"learned": True}
    write_record(output, summary | {"matched_pc": target})


@torch.no_grad()
def _pictures(observer: Observer, version: SearchVersion, test: Trials, threshold: float) -> dict[str, Any]:
    """The middle case, by score, of the hits, of the misses and of the false alarms, where there are any."""
    scores, found = test.scores[:, test.reference], test.hits[:, test.reference]
    called, present = scores > threshold, test.labels == 1
    arrays: dict[str, Any] = {}
    for outcome, among in {"hit": called & found, "miss": present & ~called, "false alarm": called & ~present}.items():
        if among.any():
            chunk, place = test.numbers[among][np.argsort(scores[among])[among.sum() // 2]].tolist()
            cases = version.task.cases("test", chunk, version.task.chunk)
            image = version.images(cases.objects(), "test", chunk, only=slice(place, place + 1))
            searched = cases.regions.mask(image.device)[place : place + 1]
            maps = observer.evidence(observer.respond(image), 1.0) + barred(searched)
            pictures = {
                "image": image[0],
                "map": maps[0].amax(0),
                "peak": peaks(maps)[1][0],
                "lesion": cases.locations[place] if cases.present[place] else torch.empty(0),
            }
            arrays |= {f"{outcome}.{key}": values.cpu().numpy() for key, values in pictures.items()}
    return arrays
