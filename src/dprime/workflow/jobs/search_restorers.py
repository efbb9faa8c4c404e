"""Train one restorer on a search task's images."""

from collections.abc import Sequence
from pathlib import Path

from dprime.io.records import Settings
from dprime.simulation.search_images import SearchVersion
from dprime.workflow.jobs.restorers import train_on


def train_search_restorer(settings: Settings, output: Path, *, backgrounds: Sequence[Path], hr: Path) -> None:
    train_on(SearchVersion.open(settings | {"resolution": "lr"}, backgrounds, hr).task, settings["network"], output)
