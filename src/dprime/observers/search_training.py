"""Train a network observer on a search task."""

from collections.abc import Iterator
from statistics import fmean
from typing import Any

import torch

from dprime.core.chunks import Split
from dprime.core.streams import initial_weights
from dprime.observers.search_networks import TrainedToSearch
from dprime.observers.search_set import SearchSet
from dprime.training.batches import Batch, ShuffledBatches
from dprime.training.loop import Schedule, fit
from dprime.training.weights import on_device, training_curves


def train_to_search(observer: TrainedToSearch, images: SearchSet) -> tuple[torch.nn.Module, dict[str, Any]]:
    """Keep the weights of least validation loss. Each phase starts from the best of the one before."""
    training, (low, high) = observer.training, observer.training.gains

    def examples(split: Split, chunk: int, count: int, epoch: int) -> Batch:
        cases = images.cases(split, chunk, count, training.patch, epoch)
        if not len(cases.kinds):
            return cases.backgrounds, cases.kinds
        shares = torch.rand(len(cases.kinds), 1, 1, generator=images.stream(f"gains/{epoch}", split, chunk))
        shown = images.images(cases.objects((low + (high - low) * shares).to(images.device)), split, chunk)
        radii = torch.where(cases.present, images.radii[cases.kinds], 0)
        targets = torch.cat([radii[:, None], cases.locations], 1).to(images.device)
        return torch.stack([shown, cases.regions.mask(images.device)], 1), targets

    def validation_batches() -> Iterator[Batch]:
        for chunk, count in images.layout("validation", training.validation_images):
            inputs, targets = examples("validation", chunk, count, 0)
            # A large image gives dozens of patches. Keep about one for each image asked for.
            order = torch.randperm(len(inputs), generator=images.stream("kept", "validation", chunk))
            for batch in order[: max(count, training.batch)].split(training.batch) if len(order) else ():
                yield inputs[batch], targets[batch]

    def validation_loss() -> float:
        return fmean(float(network.loss(*batch)) for batch in validation_patches or validation_batches())

    # Patches are few and small, and dear to cut. Whole images are made again each time.
    validation_patches = list(validation_batches()) if training.patch else []
    layout, purpose = images.layout("train", training.images), training.purpose("observer", images.repeat)
    batches = ShuffledBatches(
        lambda chunk, count, epoch: examples("train", chunk, count, epoch),
        layout=layout if images.is_stored else training.moved(layout),
        batch=training.batch,
        seed=images.seed,
        purpose=purpose,
    )
    # Mask R-CNN samples its regions from torch's global generator as it trains, so that stays seeded throughout.
    with initial_weights(images.seed, purpose):
        network: Any = observer.network()
        network.start()
        on_device(network, images.device).input.calibrate(next(batches)[0][:, 0])
        phases = {
            name: fit(network, network.loss, batches, validation_loss, Schedule.within(training, stage))
            for name, stage in observer.phases(network)
        }
    return network, {"network": {}, "curves": training_curves(phases)}
