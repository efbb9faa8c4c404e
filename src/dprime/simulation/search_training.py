"""Train a network observer on a search task."""

from statistics import fmean

import torch

from dprime.core.chunks import Split
from dprime.io.records import Settings
from dprime.observers.search_network import SearchNetwork
from dprime.simulation.search_images import SearchVersion
from dprime.training.batches import Batch, shuffled_batches
from dprime.training.loop import Schedule, Training, fit


def train_search_network(observer: SearchNetwork, version: SearchVersion, training: Settings) -> dict[str, Training]:
    """Keep the weights of least validation loss. Each phase starts from the best of the one before."""
    task, (low, high) = version.task, training["gains"]

    def examples(split: Split, chunk: int, count: int, epoch: int) -> Batch:
        """Whole images are the same in each epoch. Patches, and the lesions in them, move."""
        patch = training["patch"]
        cases = task.cases(split, chunk, count) if patch is None else task.patches(split, chunk, count, patch, epoch)
        if not len(cases.kinds):
            return cases.backgrounds, cases.kinds
        shares = torch.rand(len(cases.kinds), 1, 1, generator=task.stream(f"gains/{epoch}", split, chunk))
        images = version.images(cases.objects((low + (high - low) * shares).to(task.device)), split, chunk)
        radii = torch.where(cases.present, task.radii()[cases.kinds], 0)
        targets = torch.cat([radii[:, None], cases.locations], 1).to(task.device)
        return torch.stack([images, cases.regions.mask(task.device)], 1), targets

    def validation_loss() -> float:
        losses = []
        for chunk, count in task.layout("validation", training["validation_images"]):
            inputs, targets = examples("validation", chunk, count, 0)
            # A large image gives dozens of patches. Keep about one for each image asked for.
            order = torch.randperm(len(inputs), generator=task.stream("kept", "validation", chunk))
            for batch in order[: max(count, training["batch"])].split(training["batch"]) if len(order) else ():
                losses.append(float(observer.loss(inputs[batch], targets[batch])))
        return fmean(losses)

    batches = shuffled_batches(
        lambda chunk, count, epoch: examples("train", chunk, count, epoch),
        layout=task.layout("train", training["images"]),
        batch=training["batch"],
        seed=task.seed,
        purpose=f"observer/{task.repeat}",
    )
    observer.input.calibrate(next(batches)[0][:, 0])
    return {
        phase: fit(observer, observer.loss, batches, validation_loss, Schedule.within(settings))
        for phase, settings in observer.phases(training)
    }
