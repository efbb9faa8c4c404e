"""Go on training a restorer, for detection as well as MSE."""

from collections.abc import Sequence
from pathlib import Path

from dprime.core.devices import best_device
from dprime.io.records import Settings, read_record
from dprime.simulation.simulator import Task
from dprime.simulation.task_aware import train_for_detection
from dprime.training.weights import load_network, save_network


def train_task_aware(settings: Settings, output: Path, *, backgrounds: Sequence[Path], start: Path) -> None:
    task, record = Task(settings["task"], best_device(), backgrounds, settings["repeat"]), read_record(start)
    restorer = load_network(start, task.device)
    training = train_for_detection(restorer, task, settings["detection"], settings["observer"], settings["crop"])
    notes = ["Training for detection never improved on its start, so it is the MSE network."] * (not training.kept.step)
    kept = {key: record[key] for key in ("learned", "architecture")}
    save_network(output, restorer, record["network"], {"detection": training}, notes=notes, **kept)
