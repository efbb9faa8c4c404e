"""A trained network on disk: its weights, and a record of how to build it and how it was trained."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import nn

from dprime.formats import Settings, read_record, write_record
from dprime.registry import build
from dprime.training.loop import Training

Network = TypeVar("Network", bound=nn.Module)


def on_device(network: Network, device: torch.device) -> Network:
    layout = torch.channels_last if getattr(network, "channels_last", True) else torch.preserve_format
    return network.to(device, memory_format=layout)  # type: ignore[call-overload]


def save_network(
    folder: Path, network: nn.Module, settings: Settings, trainings: Mapping[str, Training], **more: Any
) -> None:
    torch.save({name: value.cpu() for name, value in network.state_dict().items()}, folder / "weights.pt")
    curves = [
        point._asdict() | {"phase": phase, "kept": point == training.kept}
        for phase, training in trainings.items()
        for point in training.curve
    ]
    write_record(folder, {"network": settings, "curves": curves, **more})


def load_network(folder: Path, device: torch.device) -> Any:
    network = build(read_record(folder)["network"])
    network.load_state_dict(torch.load(folder / "weights.pt", weights_only=True))
    return on_device(network, device).eval()
