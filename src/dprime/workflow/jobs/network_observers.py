"""Train a network observer at each of its depths, keep the best on validation data, and score with it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from torch import Tensor

from dprime.core.registry import build
from dprime.core.streams import initial_weights
from dprime.io.records import Settings
from dprime.observers.linear_files import load_linear_observer
from dprime.observers.resnet_training import train_network_observer
from dprime.observers.scoring import score_cases, validation_summary
from dprime.simulation.images import Version
from dprime.training.architecture import architecture
from dprime.training.weights import on_device, save_network
from dprime.workflow.jobs.scores import score_test_cases


def train_network_observers(
    settings: Settings,
    output: Path,
    *,
    backgrounds: Sequence[Path],
    images: Path,
    restorer: Path | None = None,
    start: Path | None = None,
) -> None:
    version = Version.open(settings, backgrounds, restorer, images)
    task, network = version.task, {"size": version.crop, **settings["network"]}
    start_name, depths = network.pop("start"), network.pop("blocks")

    def training_cases(chunk: int, count: int, draw: int) -> Tensor:
        return version.cases("train", chunk, count, draw=draw)

    def validation_cases() -> Iterator[Tensor]:
        return version.stream("validation", network["training"]["validation_images"])

    observers, trainings = {}, {}
    for blocks in depths:
        with initial_weights(task.seed, f"observer/{task.repeat}"):
            observers[blocks] = observer = on_device(build(network, blocks=blocks), task.device)
        if start:
            linear, chosen = load_linear_observer(start, start_name, task.device)
            observer.start_from(linear.templates[chosen], linear.midpoint)
        trainings[blocks] = train_network_observer(
            observer, training_cases, validation_cases, network["training"], seed=task.seed, repeat=task.repeat
        )
    best = min(trainings, key=lambda blocks: trainings[blocks].kept.validation_error)
    save_network(
        output,
        observers[best],
        network | {"blocks": best},
        {f"{blocks} blocks": training for blocks, training in trainings.items()},
        **validation_summary(score_cases([observers[best]], validation_cases())[0]),
        kept_step=trainings[best].kept.step,
        start=start_name,
        architecture={"network": architecture(observers[best])},
    )
    score_test_cases({"columns": [[settings["observer"]] * 2]}, output, images=images, observers=[output])
