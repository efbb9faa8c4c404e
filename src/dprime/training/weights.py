"""A trained network on disk: its weights, and a record of how to build it and how it was trained."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol, TypeVar, runtime_checkable

import torch
from torch import nn

from dprime.core.registry import build
from dprime.io.records import Settings, read_record, write_record
from dprime.training.loop import Training

Network = TypeVar("Network", bound=nn.Module)


@runtime_checkable
class Wrapping(Protocol):
    """A network that may hold a user's own, whose weights are saved apart so that they load into it unchanged."""

    def weights(self) -> tuple[dict[str, torch.Tensor], dict[str, torch.Tensor]]: ...


def on_device(network: Network, device: torch.device) -> Network:
    layout = torch.channels_last if getattr(network, "channels_last", True) else torch.preserve_format
    return network.to(device, memory_format=layout)  # type: ignore[call-overload]


def save_network(
    folder: Path, network: nn.Module, settings: Settings, trainings: Mapping[str, Training], **more: Any
) -> None:
    own, added = network.weights() if isinstance(network, Wrapping) else (network.state_dict(), {})
    torch.save({name: value.cpu() for name, value in own.items()}, folder / "weights.pt")
    if added:
        more["wiring"] = {name: value.tolist() for name, value in added.items()}
    curves = [
        point._asdict() | {"phase": phase, "kept": point == training.kept}
        for phase, training in trainings.items()
        for point in training.curve
    ]
    write_record(folder, {"network": settings, "curves": curves, **more})


def load_network(folder: Path, device: torch.device) -> Any:
    record, weights = read_record(folder), torch.load(folder / "weights.pt", weights_only=True)
    network = build(record["network"])
    if "wiring" in record:
        network.load_weights(weights, {name: torch.tensor(value) for name, value in record["wiring"].items()})
    else:
        network.load_state_dict(weights)
    return on_device(network, device).eval()
