"""Train one restorer."""

from collections.abc import Sequence
from pathlib import Path

from dprime.devices import best_device
from dprime.formats import Settings
from dprime.registry import build
from dprime.restorers.srgan import Discriminator
from dprime.restorers.training import PairedTask, RestorerTrainer
from dprime.simulation.task import Task
from dprime.streams import initial_weights
from dprime.training.architecture import architecture
from dprime.training.weights import on_device, save_network


def train_restorer(settings: Settings, output: Path, *, backgrounds: Sequence[Path]) -> None:
    train_on(Task(settings["task"], best_device(), backgrounds, settings["repeat"]), settings["network"], output)


def train_on(task: PairedTask, network: Settings, output: Path) -> None:
    with initial_weights(task.seed, f"restorer/{task.repeat}"):
        restorer = on_device(build(network), task.device)
    trainer = RestorerTrainer(restorer, task, network["training"])
    trainings = {"mse": trainer.minimise_mse()}
    layers = {"network": architecture(restorer)}
    if stage := network["training"].get("adversarial"):
        with initial_weights(task.seed, f"discriminator/{task.repeat}"):
            discriminator = Discriminator(filters=stage["filters"], mixed_precision=restorer.mixed_precision)
        trainings["adversarial"] = trainer.play_against(discriminator, stage)
        layers["discriminator"] = architecture(discriminator)
    # The network starts as the identity, so its first validation error is the lr images' own.
    learned = [*trainings.values()][-1].kept.validation_error < trainings["mse"].curve[0].validation_error
    save_network(output, restorer, network, trainings, learned=learned, architecture=layers)
