"""Go on training a restorer, for detection as well as MSE."""

from collections.abc import Sequence
from pathlib import Path

from dprime.core.devices import best_device
from dprime.core.restorer import Restorer
from dprime.io.records import read_record
from dprime.observers.channelised import Channelised
from dprime.restorers.files import load_restorer, save_restorer
from dprime.restorers.settings import DetectionStage
from dprime.simulation.settings import Simulation
from dprime.simulation.simulator import Simulator
from dprime.simulation.task_aware import train_for_detection
from dprime.training.weights import training_curves


def train_task_aware(
    output: Path,
    *,
    simulation: Simulation,
    restorer: Restorer,
    stage: DetectionStage,
    observer: Channelised,
    crop: int,
    start: Path,
    backgrounds: Sequence[Path] = (),
) -> None:
    simulator = Simulator(simulation, best_device(), backgrounds)
    network = load_restorer(start, simulator.device)
    training = train_for_detection(network, simulator, stage, observer, crop)
    notes = (
        [] if training.kept.step else ["Training for detection never improved on its start, so it is the MSE network."]
    )
    record = read_record(start) | {"curves": training_curves({"detection": training}), "notes": notes}
    save_restorer(output, restorer, network, record)
