"""Shuffled batches, epoch after epoch, from a training set that is only ever held a chunk at a time."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count

import torch
from torch import Tensor

from dprime.core.streams import stream

Batch = tuple[Tensor, Tensor]  # inputs and targets
Position = tuple[int, int, int, Tensor | None]  # epoch, chunks and batches done, and the generator before that chunk


class ShuffledBatches(Iterator[Batch]):
    """Endless batches of `examples(chunk, size, epoch)`. Cases are independent, so a chunk mixes well enough."""

    def __init__(
        self,
        examples: Callable[[int, int, int], Batch],
        *,
        layout: Sequence[tuple[int, int]],
        batch: int,
        seed: int,
        purpose: str,
    ) -> None:
        self.examples, self.layout, self.batch, self.seed, self.purpose = examples, layout, batch, seed, purpose
        self.seek((0, 0, 0, None))

    def __next__(self) -> Batch:
        return next(self._batches)

    def seek(self, position: Position) -> None:
        """Go on from a `position` that it once had, without making the examples before it."""
        self.position, self._batches = position, self._from(*position)

    def _from(self, first_epoch: int, chunks_done: int, done: int, state: Tensor | None) -> Iterator[Batch]:
        for epoch in count(first_epoch):
            generator = stream(self.seed, f"order/{self.purpose}", "train", epoch)
            indices = torch.randperm(len(self.layout), generator=generator).tolist()
            if state is not None:
                generator.set_state(state)
            for place in range(chunks_done, len(indices)):
                chunk, size = self.layout[indices[place]]
                inputs, targets = self.examples(chunk, size, epoch)
                if not len(inputs):
                    continue
                state = generator.get_state()
                order = torch.randperm(len(inputs), generator=generator).to(inputs.device)
                # A short last batch would make a noisy step. Its cases have their turn in other epochs.
                parts = order.split(self.batch)[: max(1, len(order) // self.batch)]
                for number, chosen in enumerate(parts[done:], done + 1):
                    self.position = epoch, place, number, state
                    yield inputs[chosen], targets[chosen]
                done = 0
            chunks_done, state = 0, None
