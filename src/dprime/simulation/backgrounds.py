"""Backgrounds by split and chunk: read where a store has them, and drawn afresh beyond."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from dprime.core.chunks import Split, chunks
from dprime.core.registry import build
from dprime.core.streams import stream
from dprime.io.records import Settings
from dprime.io.store import Store


class Backgrounds:
    def __init__(self, settings: Settings, seed: int, device: torch.device, stores: Sequence[Path] = ()) -> None:
        self.model = build({key: value for key, value in settings.items() if key != "on_cpu"})
        self.draws_on = "cpu" if settings.get("on_cpu") else device
        self.seed, self.device = seed, device
        self.stored: dict[tuple[Split, int], tuple[Store, int]] = {}
        for store in map(Store, stores):
            for index, _ in chunks(store.count("images")):
                self.stored[store.settings["split"], store.settings["first_chunk"] + index] = store, index

    def __call__(self, split: Split, chunk: int, count: int, repeat: int = 0) -> Tensor:
        """Each `repeat` of a training has backgrounds of its own."""
        if repeat == 0 and (split, chunk) in self.stored:
            store, index = self.stored[split, chunk]
            return torch.from_numpy(store.read("images", index)[:count]).to(self.device)
        purpose = f"background/{repeat}" if repeat else "background"
        generator = stream(self.seed, purpose, split, chunk, device=self.draws_on)
        return self.model.draw(split, chunk, count, generator).to(self.device)
