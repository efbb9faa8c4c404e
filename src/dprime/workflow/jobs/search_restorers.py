"""Train one restorer on a search task's images."""

from pathlib import Path
from typing import Any

from dprime.core.restorer import Restorer
from dprime.simulation.settings import Simulation
from dprime.workflow.jobs.restorers import train_on
from dprime.workflow.jobs.search_images import open_search_version


def train_search_restorer(output: Path, *, simulation: Simulation, restorer: Restorer, **inputs: Any) -> None:
    train_on(open_search_version({}, simulation, "lr", **inputs).simulator, restorer, output)
