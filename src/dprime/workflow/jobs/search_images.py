"""The images of a search task. Slices are stored; noise is streamed, and a version keeps only its statistics."""

from collections.abc import Sequence
from pathlib import Path

import torch

from dprime.core.chunks import Split, chunks
from dprime.core.devices import best_device
from dprime.core.progress import track
from dprime.core.registry import build
from dprime.io.records import Settings, write_record
from dprime.io.store import StoreWriter, create_store
from dprime.observers.scanner import Scanner
from dprime.observers.spectra import Spectra
from dprime.simulation.search_images import SearchVersion
from dprime.simulation.spectra import is_known, known_spectra, measured_spectra
from dprime.statistics.fidelity import fidelity

EXPONENT_BAND = (0.1, 0.7)  # cycles a millimetre, where anatomy outweighs noise
NOISE_BAND = (0.03, 0.25)  # cycles a pixel


def draw_fields(settings: Settings, output: Path) -> None:
    device, model = best_device(), build(settings["background"])
    layout = chunks(settings["images"], model.chunk)
    with create_store(output, settings, model.chunk) as store:
        for chunk, count in track(layout, len(layout), "slices"):
            fields = model.fields(
                settings["split"], settings["first_chunk"] + chunk, seed=settings["seed"], device=device
            )
            for name, values in fields.arrays().items():
                store.write(name, chunk, values[:count], total=settings["images"])


def measure_version(
    settings: Settings,
    output: Path,
    *,
    backgrounds: Sequence[Path],
    hr: Path | None = None,
    restorer: Path | None = None,
) -> None:
    """The lesions' amplitudes are set once, on hr. Other versions take them from there."""
    version = SearchVersion.open(settings, backgrounds, hr, restorer)
    task, size = version.task, settings["template_size"]

    def spectra_of(split: Split, count: int) -> Spectra:
        return known_spectra(version) if is_known(version) else measured_spectra(version, split, count, size)

    is_inserted = task.fields("validation", 0).lesions is None
    if hr is None and is_inserted and not all(lesion["amplitude"] for lesion in task.lesions):
        validation = spectra_of("validation", settings["validation_images"])
        per_unit = Scanner.fit(
            build(settings["contrast_by"]), validation, settings["pixels_per_degree"]
        ).dprimes.tolist()
        task.amplitudes = [
            lesion["amplitude"] or lesion["dprime"] / each for lesion, each in zip(task.lesions, per_unit, strict=True)
        ]
    spectra = spectra_of("train", settings["training_images"])

    with create_store(output, settings) as store:
        _store_examples(version, store)
        if version.resolution == "lr":
            measures = torch.cat(
                [
                    _fidelity(version, *part, settings["data_range"])
                    for part in task.layout("test", settings["fidelity_images"])
                ]
            )
            for chunk, part in enumerate(measures.split(store.chunk)):
                store.write("fidelity", chunk, part.numpy(), total=len(measures))
    spectra.save(output)
    band = (
        NOISE_BAND
        if task.model.periodic
        else (EXPONENT_BAND[0] * task.model.pixel, EXPONENT_BAND[1] * task.model.pixel)
    )
    write_record(
        output,
        {
            "amplitudes": task.amplitudes,
            "exponent": spectra.exponent(*band),
            "band": band,
            "ring_power": spectra.ring_power().tolist(),
            "known": is_known(version),
            "inserted": is_inserted,
            "radii": task.radii().tolist(),
        },
    )


def _store_examples(version: SearchVersion, store: StoreWriter) -> None:
    """The first test case with a lesion, and its location."""
    for chunk, count in version.task.layout("test", 10**6):
        cases = version.task.cases("test", chunk, count)
        if len(first := cases.present.nonzero()[:1, 0]):
            store.write(
                "examples", 0, version.images(cases.objects(), "test", chunk, only=first).cpu().numpy(), total=1
            )
            store.write("example_locations", 0, cases.locations[first].numpy(), total=1)
            return


def _fidelity(version: SearchVersion, chunk: int, count: int, data_range: float) -> torch.Tensor:
    objects = version.task.cases("test", chunk, count).objects()
    if not len(objects):
        return torch.empty(0, 3)
    hr = version.task.measure(objects, "hr", "test", chunk)
    return fidelity(version.images(objects, "test", chunk), hr, data_range=data_range).cpu()
