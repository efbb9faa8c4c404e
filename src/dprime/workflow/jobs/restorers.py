"""Make one restorer ready: train or fit it where it needs that, and look at what it gives."""

from collections.abc import Sequence
from pathlib import Path

import torch

from dprime.core.chunks import CHUNK
from dprime.core.devices import best_device
from dprime.core.registry import build
from dprime.core.streams import initial_weights
from dprime.errors import DprimeError
from dprime.io.records import Settings, within_results
from dprime.restorers.layers import ResidualRestorer
from dprime.restorers.network import Restorer
from dprime.restorers.srgan import Discriminator
from dprime.restorers.training import PairedTask, RestorerTrainer, input_noise, training_pairs
from dprime.simulation.simulator import Task
from dprime.training.architecture import architecture
from dprime.training.loop import Training
from dprime.training.weights import on_device, save_network


def train_restorer(settings: Settings, output: Path, *, backgrounds: Sequence[Path]) -> None:
    network = settings["network"]
    if network["kind"] == "external":  # on the CPU, as its images were exported
        restorer = build(network)
        record = restorer.check(Task(settings["task"], torch.device("cpu"), backgrounds))
        save_network(output, restorer, network, {}, **record)
    else:
        train_on(Task(settings["task"], best_device(), backgrounds, settings["repeat"]), network, output)


def train_on(task: PairedTask, network: Settings, output: Path) -> None:
    # A user's network may draw from torch's global generator as it trains, so that stays seeded throughout.
    with initial_weights(task.seed, f"restorer/{task.repeat}"):
        restorer = on_device(build(network), task.device).eval()
        trainings: dict[str, Training] = {}
        record: Settings = {}
        sample = next(training_pairs(task, restorer, 32))
        restorer.input_noise = input_noise(task, restorer, sample[1])
        if network.get("training"):
            trainings, record = _train(restorer, task, network["training"])
        else:
            restorer.calibrate(training_pairs(task, restorer, CHUNK))
        record |= restorer.review(sample)
    if trainings and network["kind"] in ("python_restorer", "torch_export"):
        weights = f"{within_results(output)}/weights.pt"
        record["notes"].append(f"Its trained weights, for your network's load_state_dict, are in {weights}.")
    save_network(output, restorer, network, trainings, **record)


def _train(restorer: Restorer, task: PairedTask, training: Settings) -> tuple[dict[str, Training], Settings]:
    if not any(each.requires_grad for each in restorer.parameters()):
        raise DprimeError("It has no weights to train. Leave its 'training' out.")
    trainer = RestorerTrainer(restorer, task, training)
    trainings = {"mse": trainer.minimise_mse()}
    layers = {"network": architecture(restorer)} if isinstance(restorer, ResidualRestorer) else {}
    if stage := training.get("adversarial"):
        with initial_weights(task.seed, f"discriminator/{task.repeat}"):
            discriminator = Discriminator(filters=stage["filters"], mixed_precision=restorer.mixed_precision)
        trainings["adversarial"] = trainer.play_against(discriminator, stage)
        layers["discriminator"] = architecture(discriminator)
    learned = [*trainings.values()][-1].kept.validation_error < trainer.lr_mse()
    return trainings, {"learned": learned, "architecture": layers}
