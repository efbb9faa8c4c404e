"""How long a user's model takes over an image."""

import time
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from dprime.core.devices import in_batches
from dprime.restorers.wiring import WiredModel
from dprime.training.weights import on_device

LEAST_SECONDS = 0.5  # for which it is timed


@torch.no_grad()
def time_model(model: WiredModel, sides: Sequence[int], crop: int, device: torch.device) -> tuple[float, float]:
    """Seconds for the central `crop` of an image, and for a whole one. Random pixels take as long as any."""
    on_device(model, device).eval()
    pixels = 2**21 if device.type == "cuda" else 2**16  # of a batch
    low, high = model.window.tolist()

    def seconds(restore: Callable[[Tensor], Tensor], area: int) -> float:
        images = torch.empty(max(1, pixels // area), *sides, device=device).uniform_(low, high)
        restore(images).cpu()  # the first batch of a size is slower
        start, count = time.perf_counter(), 0
        while not count or time.perf_counter() - start < LEAST_SECONDS:
            count += len(restore(images).cpu())
        return (time.perf_counter() - start) / count

    of_whole = seconds(lambda images: in_batches(model, images), sides[0] * sides[1])
    if not crop:
        return of_whole, of_whole
    model.find_context(torch.empty(1, *sides, device=device).uniform_(low, high))
    return seconds(lambda images: model.restore_centre(images, crop), model.span(crop, sides[0]) ** 2), of_whole
