"""Open a version of the images from the folders of the steps before."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from dprime.core.chunks import Split
from dprime.core.devices import best_device
from dprime.core.system import Resolution
from dprime.restorers.files import load_restorer
from dprime.simulation.images import SimulatedImages
from dprime.simulation.settings import Simulation
from dprime.simulation.simulator import Simulator
from dprime.simulation.stored import open_store


def open_version(
    counts: Mapping[Split, int],
    *,
    simulation: Simulation,
    resolution: Resolution,
    crop: int,
    backgrounds: Sequence[Path] = (),
    restorer: Path | None = None,
    images: Path | None = None,
    twins: bool = False,
    twin_count: int = 0,
) -> SimulatedImages:
    simulator = Simulator(simulation, best_device(), backgrounds)
    network, store = (
        load_restorer(restorer, simulator.device) if restorer else None,
        open_store(images, simulator.device) if images else None,
    )
    return SimulatedImages(
        simulator, resolution, network, counts, size=crop, twin_count=twin_count, has_twin_cases=twins, store=store
    )
