"""Linear observers as they are stored: templates.npz, and a record of each one's settings."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from dprime.core.chunks import Split
from dprime.core.streams import stream_seed
from dprime.io.records import Settings, read_record
from dprime.observers.channels import Values
from dprime.observers.scoring import PIXELS, LinearObserver, Observer
from dprime.observers.user_observer import own_observer


def load_linear_observer(folder: Path, name: str, device: torch.device) -> tuple[LinearObserver, int]:
    """All of an observer's templates, and which was chosen."""
    record = read_record(folder)["observers"][name]
    with np.load(folder / "templates.npz") as arrays:
        return linear_observer(name, record, arrays, "test", device), record["chosen"]


def linear_observer(name: str, recipe: Settings, arrays: Any, split: Split, device: torch.device) -> LinearObserver:
    """An observer from its record and its arrays, with the internal noise of one split."""
    is_own = f"{name}.midpoint" in arrays
    return LinearObserver(
        torch.from_numpy(arrays[f"{name}.templates"]).to(device),
        torch.from_numpy(arrays[f"{name}.midpoint" if is_own else "midpoint"]).to(device),
        outputs=user_outputs(recipe["settings"], arrays["signal"]) if is_own else PIXELS,
        noise=recipe.get("noise", 0),
        # The same draws for every version, so that they add little to a paired difference.
        random=np.random.default_rng(stream_seed(recipe.get("seed", 0), f"internal noise/{name}", split)),
    )


def user_outputs(observer: Settings, signal: Values) -> Observer:
    respond = own_observer(observer, signal)
    return lambda images: torch.from_numpy(respond(images.cpu().numpy())).to(images.device)
