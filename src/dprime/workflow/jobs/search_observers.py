"""Fit or train the observers of a search task."""

from collections.abc import Sequence
from pathlib import Path

from dprime.core.registry import build
from dprime.core.streams import initial_weights
from dprime.io.records import Settings, write_record
from dprime.observers.scanner import Scanner
from dprime.observers.spectra import Spectra
from dprime.simulation.search_images import SearchVersion
from dprime.simulation.search_training import train_search_network
from dprime.training.weights import on_device, save_network


def fit_scanners(settings: Settings, output: Path, *, images: Path) -> None:
    spectra, records = Spectra.load(images), {}
    for name, observer in settings["observers"].items():
        scanner = Scanner.fit(build(observer), spectra, settings["pixels_per_degree"])
        scanner.save(output, name)
        records[name] = {"known_location_dprimes": scanner.dprimes.tolist()}
    write_record(output, {"scanners": records})


def train_network(
    settings: Settings, output: Path, *, backgrounds: Sequence[Path], images: Path, restorer: Path | None = None
) -> None:
    version = SearchVersion.open(settings, backgrounds, images, restorer)
    # Mask R-CNN samples its regions from torch's global generator as it trains, so that stays seeded throughout.
    with initial_weights(version.task.seed, f"observer/{version.task.repeat}"):
        observer = build(settings["network"])
        observer.start()
        trainings = train_search_network(
            on_device(observer, version.task.device), version, settings["network"]["training"]
        )
    save_network(output, observer, settings["network"], trainings)
