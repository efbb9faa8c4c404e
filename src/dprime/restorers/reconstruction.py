"""A user's model that starts from the measurement, or from complex images."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from dprime.core.system import without_channels
from dprime.errors import DprimeError
from dprime.restorers.faults import check_output, check_repeatable
from dprime.restorers.model_files import PREFIX, users_weights
from dprime.restorers.network import Reconstructor
from dprime.restorers.user_model import Model
from dprime.restorers.user_restorers import Wiring
from dprime.restorers.wiring import WiredModel
from dprime.training.batches import Batch

REVIEWED = 8  # measurements
SOLVER_ERROR = 0.02  # of the SD of the noise in the lr images


def wired(model: Model, wiring: Wiring) -> "WiredModel | WiredReconstructor":
    """A user's model as a restorer, whichever it takes."""
    if wiring.takes is None and model.needs_physics:
        wiring = wiring.replace(takes="measurement")
    return WiredModel(model, wiring) if wiring.takes in (None, "image") else WiredReconstructor(model, wiring)


class WiredReconstructor(Reconstructor):
    """Its output has one channel, or two whose magnitude is the image."""

    channels_last = False
    is_thread_safe = False
    is_users = True

    def __init__(self, model: Model, wiring: Wiring) -> None:
        super().__init__()
        self.model, self.is_complex, self.allow = model, wiring.takes == "complex", wiring.allow

    def weights(self) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        return users_weights(self.state_dict()), {}

    def load_weights(self, weights: dict[str, Tensor], wiring: dict[str, Tensor]) -> None:
        self.load_state_dict({PREFIX + name: value for name, value in weights.items()})

    def calibrate(self, pairs: Iterator[Batch]) -> None:
        check_repeatable(self, next(pairs)[0][:REVIEWED], SOLVER_ERROR * (self.input_noise or 0))

    @torch.no_grad()
    def review(self, pairs: Batch) -> dict[str, Any]:
        """Its images must lie as the objects do and have their grey levels, or those of the system's own images.

        Either will do, since a poor measurement leaves a plain reconstruction far from the objects, and a good one far
        from the system's.
        """
        measurement, objects = (each[:REVIEWED] for each in pairs)
        if (restored := self(measurement)).shape != objects.shape:
            raise DprimeError(f"It gives images of {tuple(restored.shape[1:])}, not {tuple(objects.shape[1:])}.")
        try:
            faults = check_output(restored, _magnitude(self.physics(measurement).A_dagger(measurement)), ())
        except DprimeError:
            faults = check_output(restored, objects, self.allow)
        return {"notes": faults, "faults": faults}

    def forward(self, measurement: Tensor) -> Tensor:
        physics = self.physics(measurement)
        if self.is_complex and not hasattr(physics, "complex_images"):
            raise DprimeError("It takes complex images, which only the system mri gives.")
        given = physics.complex_images(measurement) if self.is_complex else measurement
        restored = self.model(given, *[physics] if self.model.needs_physics else [])
        if restored.ndim != 4 or restored.shape[1] > 2:
            raise DprimeError(
                f"From {tuple(given.shape)} it gives {tuple(restored.shape)}, and not images of 1 or 2 channels."
            )
        return _magnitude(restored)


def _magnitude(images: Tensor) -> Tensor:
    """Real images keep their sign."""
    planes = without_channels(images)
    return planes.abs() if planes.is_complex() else planes
