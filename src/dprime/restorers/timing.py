"""How long a user's model takes over an image."""

import time
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from dprime.core.devices import in_batches
from dprime.core.system import System
from dprime.restorers.network import MEASUREMENTS, RestorerNetwork
from dprime.restorers.wiring import WiredModel
from dprime.training.weights import on_device

LEAST_SECONDS = 0.5  # for which it is timed


@torch.no_grad()
def time_model(
    model: RestorerNetwork, system: System, sides: Sequence[int], crop: int, device: torch.device
) -> tuple[float, float]:
    """Seconds for the central `crop` of an image, and for a whole one. Random pixels take as long as any."""
    model = on_device(model, device).eval().for_system(system)
    pixels = 2**21 if device.type == "cuda" else 2**16  # of a batch
    low, high = model.window.tolist() if isinstance(model, WiredModel) else (0, 1)

    def seconds(restore: Callable[[Tensor], Tensor], area: int) -> float:
        given = torch.empty(max(1, pixels // area), *sides, device=device).uniform_(low, high)
        if model.takes == "measurement":
            given = system.image(given[:MEASUREMENTS], "measurement", torch.Generator())
        restore(given).cpu()  # the first batch of a size is slower
        start, count = time.perf_counter(), 0
        while not count or time.perf_counter() - start < LEAST_SECONDS:
            count += len(restore(given).cpu())
        return (time.perf_counter() - start) / count

    if not isinstance(model, WiredModel):
        return (seconds(model, sides[0] * sides[1]),) * 2
    of_whole = seconds(lambda images: in_batches(model, images), sides[0] * sides[1])
    if not crop:
        return of_whole, of_whole
    model.find_context(torch.empty(1, *sides, device=device).uniform_(low, high))
    return seconds(lambda images: model.restore_centre(images, crop), model.span(crop, sides[0]) ** 2), of_whole
