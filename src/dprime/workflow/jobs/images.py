"""Store one version of a task's images: the crops that observers see, and the fidelity of whole images."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dprime.core.arrays import as_array
from dprime.core.chunks import CHUNK, Split
from dprime.core.geometry import central
from dprime.core.progress import track
from dprime.io.store import create_store
from dprime.simulation.frequencies import frequency_response
from dprime.statistics.fidelity import fidelity
from dprime.workflow.jobs.inputs import open_version


def store_images(
    output: Path, *, counts: Mapping[Split, int], fidelity_images: int, data_range: float, **version: Any
) -> None:
    images = open_version(counts, **version)
    simulator, totals = images.simulator, {"examples": 2, "fidelity": fidelity_images}
    totals |= {f"{split}{suffix}": count for split, count in counts.items() for suffix in ("", "_labels", "_cases")}

    def arrays(part: tuple[Split, int, int]) -> dict[str, NDArray[Any]]:
        split, chunk, count = part
        numbers, whole_count = chunk * CHUNK + np.arange(count), fidelity_images - chunk * CHUNK
        found: dict[str, Any] = {f"{split}_labels": numbers % 2}
        if split == "test" and (case_ids := simulator.task.background.case_ids(split, numbers)) is not None:
            found["test_cases"] = case_ids
        if split != "test" or whole_count <= 0:
            return found | {split: as_array(images.batch(split, chunk, count).images)}
        objects = simulator.objects(split, chunk)
        whole = images.images(objects, split, chunk, size=simulator.size)
        found[split] = central(whole[:count], images.size)
        if chunk == 0:
            found["examples"] = whole[:2]
        if images.resolution == "lr":
            hr = simulator.measure(objects, "hr", split, chunk, size=simulator.size)
            found["fidelity"] = fidelity(whole[:whole_count], hr[:whole_count], data_range=data_range)
        return {name: as_array(values) for name, values in found.items()}

    parts = [(split, *part) for split in counts for part in images.layout(split)]
    settings = vars(simulator.simulation) | {"resolution": images.resolution, "crop": images.size}
    with create_store(output, settings) as store:
        for part, found in zip(parts, track(images.map(arrays, parts), len(parts), "images"), strict=True):
            for name, values in found.items():
                store.write(name, part[1], values, total=totals[name])
        store.write("frequencies", 0, response := frequency_response(images), total=len(response))
