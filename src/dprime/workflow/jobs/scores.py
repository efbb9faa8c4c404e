"""Score the test cases, or those of another `split`, of one version of the images, with each of its observers."""

from collections.abc import Sequence
from pathlib import Path

import torch

from dprime.core.chunks import chunks
from dprime.core.devices import ahead, best_device
from dprime.core.progress import track
from dprime.io.records import Settings
from dprime.io.store import Store
from dprime.observers.linear_files import load_linear_observer
from dprime.observers.scoring import score_cases, write_scores
from dprime.training.weights import load_network


def score_test_cases(settings: Settings, output: Path, *, images: Path, observers: Sequence[Path]) -> None:
    """Writes scores.csv, and sweep.csv with the scores at both ends of each sweep of lambda."""
    device, store, split = best_device(), Store(images), settings.get("split", "test")
    loaded = [
        (load_network(folder, device), None)
        if (folder / "weights.pt").exists()
        else load_linear_observer(folder, name, device)
        for (_, name), folder in zip(settings["columns"], observers, strict=True)
    ]
    layout = chunks(store.count(split))
    cases = ahead(lambda part: torch.from_numpy(store.read(split, part[0])).to(device), layout, device)
    all_scores = score_cases([observer for observer, _ in loaded], track(cases, len(layout), "scoring"))

    main = {"label": store.read(f"{split}_labels").astype(int)}
    if store.count(f"{split}_cases"):  # backgrounds cut from one patient's images
        main["case"] = store.read(f"{split}_cases").astype(int)
    sweep = dict(main)
    for (column, _), (_, chosen), scores in zip(settings["columns"], loaded, all_scores, strict=True):
        main[column] = scores if chosen is None else scores[:, chosen]
        if chosen is not None and scores.shape[1] > 1:
            sweep |= {f"{column} largest lambda": scores[:, 0], f"{column} smallest lambda": scores[:, -1]}
    write_scores(output / "scores.csv", main)
    write_scores(output / "sweep.csv", sweep)
