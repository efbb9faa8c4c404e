"""A trained network on disk: its weights, and a record of how to build it and how it was trained."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import nn

from dprime.io.records import write_record
from dprime.training.loop import Training


def on_device[Network: nn.Module](network: Network, device: torch.device) -> Network:
    layout = torch.channels_last if getattr(network, "channels_last", True) else torch.preserve_format
    return network.to(device, memory_format=layout)  # type: ignore[call-overload]


def training_curves(phases: Mapping[str, Training]) -> list[dict[str, Any]]:
    """As a record holds them."""
    return [
        point._asdict() | {"phase": phase, "kept": point == training.kept}
        for phase, training in phases.items()
        for point in training.curve
    ]


def save_weights(folder: Path, weights: Mapping[str, torch.Tensor], record: Mapping[str, Any]) -> None:
    write_record(folder, record)
    torch.save({name: value.cpu() for name, value in weights.items()}, folder / "weights.pt")


def read_weights(folder: Path) -> dict[str, torch.Tensor]:
    return torch.load(folder / "weights.pt", weights_only=True)
