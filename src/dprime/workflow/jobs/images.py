"""Store one version of a task's images: the crops that observers see, and the fidelity of whole images."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from dprime.core.arrays import as_array
from dprime.core.chunks import CHUNK, Split
from dprime.core.geometry import central
from dprime.core.image_set import ImageBatch
from dprime.core.progress import track
from dprime.evaluation.twin_cases import until_plain
from dprime.io.store import create_store
from dprime.simulation.frequencies import frequency_response
from dprime.simulation.images import SimulatedImages
from dprime.simulation.stored import open_store
from dprime.statistics.fidelity import fidelity
from dprime.workflow.jobs.inputs import open_version


def store_images(
    output: Path,
    *,
    counts: Mapping[Split, int],
    fidelity_images: int,
    data_range: float,
    stop_when_plain: Mapping[str, Any] | None = None,
    lr: Path | None = None,
    **version: Any,
) -> None:
    """With `stop_when_plain`, which has observers and a margin, test cases end once their change from `lr` is plain."""
    images = open_version(counts, **version)
    arrays = partial(_arrays, images, fidelity_images, data_range)
    about = {"resolution": images.resolution, "crop": images.size, "recommended": images.recommended}
    with create_store(output, vars(images.simulator.simulation) | about) as store:
        lengths: dict[str, int] = {}

        def written(split: Split) -> Iterator[ImageBatch]:
            layout = images.layout(split)
            cases, results = sum(count for _, count in layout), images.map(partial(arrays, split), layout)
            for chunk, (batch, found) in enumerate(track(results, len(layout), f"{split} images")):
                for name, values in found.items():
                    store.write(
                        name, chunk, values, total={"examples": 2, "fidelity": fidelity_images}.get(name, cases)
                    )
                    lengths[name] = chunk * CHUNK + len(values)
                if (split, chunk) == ("test", 0):
                    store.write("frequencies", 0, response := frequency_response(images, batch), total=len(response))
                yield batch

        for split in (each for each, count in counts.items() if count):
            batches = written(split)
            if split == "test" and stop_when_plain and lr:
                batches = until_plain(batches, open_store(lr), **stop_when_plain)
            for _ in batches:  # each is written as it is taken
                pass
        for name, length in lengths.items():
            store.shorten(name, length)


def _arrays(
    images: SimulatedImages, fidelity_images: int, data_range: float, split: Split, part: tuple[int, int]
) -> tuple[ImageBatch, dict[str, NDArray[Any]]]:
    """One chunk as a batch, and what the store keeps of it. An image is restored once: whole, or in its crop alone."""
    (chunk, count), simulator = part, images.simulator
    measured = images.measured(split, chunk, count)
    whole_count = min(count, fidelity_images - chunk * CHUNK) if split == "test" else 0
    found: dict[str, Any] = {}
    if whole_count <= 0:
        crops = images.finished(measured.flatten(0, 1))
    else:
        whole = images.finished(measured[0, :whole_count], simulator.size)
        rest = images.finished(measured.flatten(0, 1)[whole_count:])
        crops = torch.cat([central(whole, images.size), rest])
        if chunk == 0:
            found["examples"] = whole[:2]
        if images.resolution == "lr":
            hr = simulator.measure(simulator.objects(split, chunk), "hr", split, chunk, size=simulator.size)
            found["fidelity"] = fidelity(whole, hr[:whole_count], data_range=data_range)
    crops = crops.unflatten(0, measured.shape[:2])
    found |= dict(zip((split, f"{split}_twins"), crops, strict=False))
    numbers = chunk * CHUNK + np.arange(count)
    found[f"{split}_labels"] = numbers % 2
    if split != "train" and (case_ids := simulator.task.background.case_ids(split, numbers)) is not None:
        found[f"{split}_cases"] = case_ids
    return images.labelled(crops, split, chunk), {name: as_array(values) for name, values in found.items()}
