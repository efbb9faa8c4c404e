"""A ready restorer on disk."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from dprime.core.restorer import Restorer
from dprime.io.records import read_record
from dprime.restorers.kinds import RESTORERS
from dprime.restorers.network import RestorerNetwork
from dprime.training.weights import on_device, read_weights, save_weights


def save_restorer(folder: Path, restorer: Restorer, network: RestorerNetwork, record: Mapping[str, Any]) -> None:
    """A user's weights are saved apart from our wiring, so that they load into the user's network unchanged."""
    weights, wiring = network.weights()
    added = {"wiring": {name: value.tolist() for name, value in wiring.items()}} if wiring else {}
    save_weights(folder, weights, {"curves": [], **record, "network": restorer, **added})


def load_restorer(folder: Path | str, device: torch.device | str = "cpu") -> RestorerNetwork:
    """Load a restorer that a run has trained, for `restore` or `ImageSet.restored`.

    Args:
        folder: Its folder in `work/restorers`.
        device: Where its weights go.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> srcnn = dp.load_restorer("results/quick/work/restorers/rayleigh7_srcnn-0123456789")  # doctest: +SKIP
        >>> dp.restore(srcnn, torch.rand(2, 128, 128)).shape  # doctest: +SKIP
        torch.Size([2, 128, 128])
    """
    record = read_record(folder)
    network = RESTORERS.from_record(record["network"]).network()
    wiring = {name: torch.tensor(value) for name, value in record.get("wiring", {}).items()}
    network.load_weights(read_weights(Path(folder)), wiring)
    return on_device(network, torch.device(device)).eval()
