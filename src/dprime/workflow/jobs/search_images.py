"""The images of a search task. Slices are stored; noise is streamed, and a version keeps only its statistics."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch

from dprime.core.chunks import Split, chunks
from dprime.core.devices import best_device
from dprime.core.progress import track
from dprime.core.system import Resolution
from dprime.io.records import read_record, write_record
from dprime.io.store import StoreWriter, create_store
from dprime.objects.field_background import FieldBackground
from dprime.restorers.files import load_restorer
from dprime.simulation.search_images import SearchImages
from dprime.simulation.search_simulator import SearchSimulator
from dprime.simulation.settings import Simulation
from dprime.statistics.fidelity import fidelity

EXPONENT_BAND = (0.1, 0.7)  # cycles a millimetre, where anatomy outweighs noise
NOISE_BAND = (0.03, 0.25)  # cycles a pixel


def draw_fields(
    output: Path, *, background: FieldBackground, seed: int, split: Split, first_chunk: int, images: int
) -> None:
    device, layout = best_device(), chunks(images, background.chunk)
    with create_store(output, {"background": background, "seed": seed, "split": split}, background.chunk) as store:
        for chunk, count in track(layout, len(layout), "slices"):
            for name, values in (
                background.fields(split, first_chunk + chunk, seed=seed, device=device).arrays().items()
            ):
                store.write(name, chunk, values[:count], total=images)


def open_search_version(
    counts: Mapping[Split, int],
    simulation: Simulation,
    resolution: Resolution,
    backgrounds: Sequence[Path] = (),
    hr: Path | None = None,
    restorer: Path | None = None,
) -> SearchImages:
    """The lesions' amplitudes are set once, on hr. Every version's folder records them, so any will do for `hr`."""
    simulator = SearchSimulator(simulation, best_device(), backgrounds)
    if hr:
        simulator.amplitudes = read_record(hr)["amplitudes"]
    return SearchImages(simulator, resolution, load_restorer(restorer, simulator.device) if restorer else None, counts)


def measure_version(
    output: Path,
    *,
    template_size: int,
    fidelity_images: int,
    data_range: float,
    contrast_by: Any = None,
    pixels_per_degree: float = 0,
    **arguments: Any,
) -> None:
    """`contrast_by` is the scanning observer whose d' sets the amplitude of a lesion that states none."""
    version = open_search_version(**arguments)
    simulator, version.template_size = version.simulator, template_size
    is_inserted = simulator.fields("validation", 0).lesions is None
    if contrast_by and is_inserted and "hr" not in arguments:
        per_unit = contrast_by.replace().fit_spectra(version.spectra("validation"), pixels_per_degree).model.dprimes
        simulator.amplitudes = [
            lesion.amplitude or (lesion.dprime or 0) / each
            for lesion, each in zip(simulator.lesions.values(), per_unit.tolist(), strict=True)
        ]
    spectra = version.spectra()

    with create_store(output, vars(simulator.simulation) | {"resolution": version.resolution}) as store:
        _store_examples(version, store)
        if version.resolution == "lr":
            measures = torch.cat(
                [_fidelity(version, *part, data_range) for part in version.layout("test", fidelity_images)]
            )
            for chunk, part in enumerate(measures.split(store.chunk)):
                store.write("fidelity", chunk, part.numpy(), total=len(measures))
    spectra.save(output)
    background = simulator.background
    band = [each * background.pixel_size for each in EXPONENT_BAND] if background.is_stored else NOISE_BAND
    write_record(
        output,
        {
            "amplitudes": simulator.amplitudes,
            "exponent": spectra.exponent(*band),
            "band": band,
            "ring_power": spectra.ring_power().tolist(),
            "known": version.has_known_spectra,
            "inserted": is_inserted,
            "radii": version.radii.tolist(),
        },
    )


def _store_examples(version: SearchImages, store: StoreWriter) -> None:
    """The first test case with a lesion, and its location."""
    for chunk, count in version.layout("test", 10**6):
        cases = version.cases("test", chunk, count)
        if len(first := cases.present.nonzero()[:1, 0]):
            store.write(
                "examples", 0, version.images(cases.objects(), "test", chunk, only=first).cpu().numpy(), total=1
            )
            store.write("example_locations", 0, cases.locations[first].numpy(), total=1)
            return


def _fidelity(version: SearchImages, chunk: int, count: int, data_range: float) -> torch.Tensor:
    objects = version.cases("test", chunk, count).objects()
    if not len(objects):
        return torch.empty(0, 3)
    hr = version.simulator.measure(objects, "hr", "test", chunk)
    return fidelity(version.images(objects, "test", chunk), hr, data_range=data_range).cpu()
