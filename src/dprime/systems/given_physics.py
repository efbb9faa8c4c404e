"""Call one of DeepInverse's physics, or anything else with `physics(x)` and `physics.A_dagger(y)`."""

from threading import Lock
from typing import Any

import torch
from torch import Tensor, nn

from dprime.core.devices import full_precision
from dprime.core.system import with_channels, without_channels

_ONE_AT_A_TIME = Lock()  # its noise comes from generators that all threads share


def measure_with(physics: Any, objects: Tensor, random: torch.Generator) -> Tensor:
    """Its noise is seeded from `random`, and the generators that it draws from are put back afterwards."""
    is_complex = hasattr(physics, "to_torch_complex")  # as its kinds of MRI are
    given = with_channels(objects.to(torch.complex64) if is_complex else objects).to(_device_of(physics))
    parts = physics.modules() if isinstance(physics, nn.Module) else [physics]
    generators: set[Any] = {each.rng for each in parts if isinstance(getattr(each, "rng", None), torch.Generator)}
    generators.add(torch.cuda.default_generators[given.device.index] if given.is_cuda else torch.default_generator)
    seed = int(torch.randint(2**30, (), generator=random, device=random.device))
    with _ONE_AT_A_TIME, full_precision():
        states = {generator: generator.get_state() for generator in generators}
        try:
            for generator in generators:
                generator.manual_seed(seed)
            return physics(given).to(objects.device)
        finally:
            for generator, state in states.items():
                generator.set_state(state)


def reconstruct_with(physics: Any, measurement: Tensor) -> Tensor:
    with full_precision():
        images = without_channels(physics.A_dagger(measurement.to(_device_of(physics)))).to(measurement.device)
    return images.abs() if images.is_complex() else images


def _device_of(physics: Any) -> torch.device:
    held = [*physics.parameters(), *physics.buffers()] if isinstance(physics, nn.Module) else []
    return next((each.device for each in held if each.device.type != "cpu"), torch.device("cpu"))
