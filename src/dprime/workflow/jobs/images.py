"""Store one version of a task's images: the crops that observers see, and the fidelity of whole images."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from dprime.core.chunks import CHUNK, SPLITS, Split, chunks
from dprime.core.geometry import central
from dprime.core.progress import track
from dprime.io.records import Settings
from dprime.io.store import create_store
from dprime.simulation.frequencies import frequency_response
from dprime.simulation.images import Version
from dprime.simulation.simulator import case_labels
from dprime.statistics.fidelity import fidelity


def store_images(
    settings: Settings, output: Path, *, backgrounds: Sequence[Path], restorer: Path | None = None
) -> None:
    version = Version.open(settings, backgrounds, restorer)
    task = version.task
    counts = dict(
        zip(SPLITS, (settings[f"{key}_images"] for key in ("stored_training", "validation", "test")), strict=True)
    )
    totals = {"examples": 2, "fidelity": settings["fidelity_images"]}
    totals |= {f"{split}{suffix}": count for split, count in counts.items() for suffix in ("", "_labels", "_cases")}

    def arrays(part: tuple[Split, int, int]) -> dict[str, Tensor]:
        split, chunk, count = part
        whole_count = totals["fidelity"] - chunk * CHUNK if split == "test" else 0
        found = {f"{split}_labels": case_labels(count)}
        if split == "test" and hasattr(model := task.backgrounds.model, "patients"):
            found["test_cases"] = torch.from_numpy(model.patients(split, chunk * CHUNK + np.arange(count)))
        if whole_count <= 0:
            return found | {split: version.cases(split, chunk, count).cpu()}
        objects = task.objects(split, chunk)
        whole = version.images(objects, split, chunk, size=task.size)
        found[split] = central(whole[:count], version.crop)
        if chunk == 0:
            found["examples"] = whole[:2]
        if version.resolution == "lr":
            hr = task.measure(objects, "hr", split, chunk, size=task.size)
            found["fidelity"] = fidelity(whole[:whole_count], hr[:whole_count], data_range=settings["data_range"])
        return {name: values.cpu() for name, values in found.items()}

    parts = [(split, *part) for split, count in counts.items() for part in chunks(count)]
    with create_store(output, settings) as store:
        for part, found in zip(parts, track(version.map(arrays, parts), len(parts), "images"), strict=True):
            for name, values in found.items():
                store.write(name, part[1], values.numpy(), total=totals[name])
        store.write("frequencies", 0, response := frequency_response(version, counts["test"]), total=len(response))
