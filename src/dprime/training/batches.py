"""Shuffled batches, epoch after epoch, from a training set that is only ever held a chunk at a time."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count

import torch
from torch import Tensor

from dprime.streams import stream

Batch = tuple[Tensor, Tensor]  # inputs and targets


def shuffled_batches(
    examples: Callable[[int, int, int], Batch],
    *,
    layout: Sequence[tuple[int, int]],
    batch: int,
    seed: int,
    purpose: str,
) -> Iterator[Batch]:
    """Endless batches of `examples(chunk, size, epoch)`. Cases are independent, so a chunk mixes well enough."""
    for epoch in count():
        generator = stream(seed, f"order/{purpose}", "train", epoch)
        for index in torch.randperm(len(layout), generator=generator).tolist():
            chunk, size = layout[index]
            inputs, targets = examples(chunk, size, epoch)
            if not len(inputs):
                continue
            order = torch.randperm(len(inputs), generator=generator).to(inputs.device)
            # A short last batch would make a noisy step. Its cases have their turn in other epochs.
            for chosen in order.split(batch)[: max(1, len(order) // batch)]:
                yield inputs[chosen], targets[chosen]
