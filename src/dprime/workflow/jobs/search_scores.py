"""Score one observer on one version of a search task."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from dprime.core.chunks import Split
from dprime.io.records import read_record, write_record
from dprime.io.score_files import write_scores
from dprime.observers.kinds import load_observer
from dprime.observers.matching import trials_about
from dprime.observers.trials import Searcher, barred, peaks, run_trials
from dprime.simulation.search_images import SearchImages
from dprime.statistics.search import Trials, best_pc
from dprime.statistics.summary import validation_summary
from dprime.workflow.jobs.search_images import open_search_version


def score_search(output: Path, *, name: str, column: str, observer: Path, images: Path, **arguments: Any) -> None:
    """Writes scores.csv at the reference amplitude, trials.npz at every amplitude, and maps.npz with three cases."""
    version, reader = open_search_version(hr=images, **arguments), load_observer(observer, name)
    targets = [lesion.matched_pc or 0 for lesion in version.simulator.lesions.values()]
    target = float(np.mean(targets)) if all(targets) and read_record(images)["inserted"] else None

    def run(split: Split, gains: Sequence[float], most: int | None) -> Trials:
        return run_trials(reader.model, version, split, min(version.count(split), most or version.count(split)), gains)

    validation, test = trials_about(target, run)
    thresholds = best_pc(validation)[1]
    np.savez(output / "trials.npz", thresholds=thresholds, **vars(test))
    write_scores(output / "scores.csv", {column: test.at(test.reference)})
    np.savez(output / "maps.npz", **_pictures(reader.model, version, test, thresholds[test.reference]))
    # One that cannot see the reference amplitude may still have learned: it is judged at its highest.
    summary = validation_summary(validation.at(validation.reference))
    summary["learned"] = validation_summary(validation.at(-1))["learned"]
    known = {key: value for key, value in reader.record.items() if key in ("learned", "known_location_dprimes")}
    write_record(output, summary | known | {"matched_pc": target})


@torch.no_grad()
def _pictures(observer: Searcher, version: SearchImages, test: Trials, threshold: float) -> dict[str, Any]:
    """The middle case, by score, of the hits, of the misses and of the false alarms, where there are any."""
    scores, found = test.scores[:, test.reference], test.hits[:, test.reference]
    called, present = scores > threshold, test.labels == 1
    arrays: dict[str, Any] = {}
    for outcome, among in {"hit": called & found, "miss": present & ~called, "false alarm": called & ~present}.items():
        if among.any():
            chunk, place = test.numbers[among][np.argsort(scores[among])[among.sum() // 2]].tolist()
            cases = version.cases("test", chunk, version.simulator.chunk)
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
