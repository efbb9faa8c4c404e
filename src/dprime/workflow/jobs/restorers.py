"""Make one restorer ready: train or fit it where it needs that, and look at what it gives."""

from collections.abc import Sequence
from pathlib import Path

import torch

from dprime.core.devices import best_device
from dprime.core.restorer import Restorer
from dprime.core.streams import initial_weights
from dprime.io.records import within_results
from dprime.restorers.files import save_restorer
from dprime.restorers.settings import RestorerTraining
from dprime.restorers.training import PairedImages, prepare
from dprime.restorers.user_restorers import ExternalRestorer, Wiring
from dprime.simulation.settings import Simulation
from dprime.simulation.simulator import Simulator


def train_restorer(
    output: Path, *, simulation: Simulation, restorer: Restorer, backgrounds: Sequence[Path] = ()
) -> None:
    if not isinstance(restorer, ExternalRestorer):
        return train_on(Simulator(simulation, best_device(), backgrounds), restorer, output)
    simulator = Simulator(simulation, torch.device("cpu"), backgrounds)  # as its images were exported
    network = restorer.network()
    save_restorer(
        output, restorer, network, {"notes": network.check(simulator.exported(restorer.parts, restorer.scale))}
    )


def train_on(source: PairedImages, restorer: Restorer, output: Path) -> None:
    training = getattr(restorer, "training", None)
    # A user's network may draw from torch's global generator as it trains, so that stays seeded throughout.
    with initial_weights(source.seed, (training or RestorerTraining()).purpose("restorer", source.repeat)):
        record = prepare(network := restorer.network().for_system(source.system), source, training)
    if training and isinstance(restorer, Wiring):
        weights = f"{within_results(output)}/weights.pt"
        record["notes"].append(f"Its trained weights, for your network's load_state_dict, are in {weights}.")
    save_restorer(output, restorer, network, record)
