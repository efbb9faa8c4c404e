"""Fit or train the observers of a search task."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dprime.observers.scanning import ScanningObserver, save_scanners
from dprime.observers.search_networks import TrainedToSearch
from dprime.observers.spectra import Spectra
from dprime.workflow.jobs.search_images import open_search_version


def fit_scanners(
    output: Path, *, observers: Mapping[str, ScanningObserver], pixels_per_degree: float, images: Path
) -> None:
    spectra = Spectra.load(images)
    save_scanners(
        {name: each.replace().fit_spectra(spectra, pixels_per_degree) for name, each in observers.items()}, output
    )


def train_network(output: Path, *, observer: TrainedToSearch, images: Path, **version: Any) -> None:
    observer.replace().fit(open_search_version({}, hr=images, **version)).save(output)
