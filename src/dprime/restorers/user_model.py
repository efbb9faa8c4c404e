"""A user's model, called on a device and with a batch size that it accepts."""

import gc
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor, nn

from dprime.core.devices import turn_off_tf32
from dprime.core.modules import only_output
from dprime.core.progress import logger
from dprime.errors import DprimeError

CPU = torch.device("cpu")


@dataclass(frozen=True)
class Axis:
    """The sizes that a model's file allows along one axis of its input."""

    least: int = 1
    most: int | None = None

    @classmethod
    def of(cls, size: object) -> "Axis":
        """A number fixes it. Anything else, such as a name, leaves it open."""
        return cls(size, size) if isinstance(size, int) and size > 0 else cls()

    @property
    def fixed(self) -> int | None:
        return self.most if self.least == self.most else None


def needs_physics(function: Any) -> bool:
    """Whether it must be called as DeepInverse's reconstructors are: `model(y, physics)`."""
    try:
        parameter = inspect.signature(getattr(function, "forward", function)).parameters.get("physics")
    except (TypeError, ValueError):  # compiled code states no parameters
        return False
    return parameter is not None and parameter.default is parameter.empty


class Model(nn.Module):
    """A function of a batch of images, whose first axis counts them."""

    def __init__(self, function: Callable[..., Any], axes: Sequence[Axis] = (Axis(),) * 4) -> None:
        super().__init__()
        self.function, self.axes = function, axes
        self.most_images = axes[0].most  # in a batch; lowered when a batch fails that a smaller one does not
        self.needs_cpu, self.needs_physics = False, needs_physics(function)
        self._device: torch.device | None = None
        turn_off_tf32()  # which the code that made the model may have turned on

    def forward(self, images: Tensor, *physics: Any) -> Tensor:
        """A batch that fails is halved, down to the least. If that fails on a GPU too, the CPU is tried."""
        least, first_cause = self.axes[0].least, ""
        largest = max(least, min(len(images), self.most_images or len(images)))
        device, size = CPU if self.needs_cpu else images.device, largest
        while True:
            try:
                output = self._in_batches(images, physics, device, size)
                break
            except DprimeError:
                raise
            except Exception as error:  # the user's own code, or its runtime
                cause = (str(error).strip().splitlines() or [""])[0]
                first_cause = first_cause or f"{type(error).__name__}: {cause}"
                if size > least:
                    size = max(least, size // 2)
                elif isinstance(error, torch.OutOfMemoryError | MemoryError):
                    shape = size, *images.shape[1:]
                    raise DprimeError(f"It runs out of memory even on images of {shape}. Set 'tile'.") from None
                elif device.type != "cpu":
                    device, size = CPU, largest
                else:
                    hint = " If it takes colour images, set 'channels' to 3." if "3 channels" in first_cause else ""
                    raise DprimeError(f"It fails on images of {tuple(images.shape)}: {first_cause}{hint}") from error
            gc.collect()  # the failed call's tensors

        if size < largest:
            self.most_images = size
            logger.info(f"the model is given {size} images at a time, since more fail ({first_cause})")
        if device.type != images.device.type and not self.needs_cpu:
            self.needs_cpu = True
            logger.warning(f"the model runs on the CPU, since it fails on the GPU ({first_cause})")
        return output

    def _in_batches(self, images: Tensor, physics: Sequence[Any], device: torch.device, size: int) -> Tensor:
        if device != self._device:
            self._move(device)
            self._device = device
        weights = next((each for each in self.parameters() if each.is_floating_point()), images)
        outputs = []
        for part in images.split(size):
            # A copy, which the model may change. Its first image fills a batch that is too short.
            filling = part[:1].expand(max(0, self.axes[0].least - len(part)), *part.shape[1:])
            given = torch.cat([part, filling]).to(device, weights.dtype)
            try:
                output = only_output(self.function(given, *physics))
            finally:
                turn_off_tf32()
            if output.shape[:1] != given.shape[:1]:
                raise DprimeError(f"From images of {tuple(given.shape)} it gives {tuple(output.shape)}.")
            output = output.abs() if output.is_complex() else output
            outputs.append(output[: len(part)].to(images, copy=True))  # it may use its output's memory again
        return torch.cat(outputs)

    def _move(self, device: torch.device) -> None:
        """Tensors that are plain attributes too, which `to` leaves behind."""
        self.to(device)
        for layer in self.modules():
            for name, value in list(vars(layer).items()):
                if isinstance(value, Tensor):
                    setattr(layer, name, value.to(device))


class Exported(Model):
    def train(self, mode: bool = True) -> Self:
        return self  # a program keeps the mode that it was exported in, and refuses to be told another

    def _move(self, device: torch.device) -> None:
        """A program also names the device that it was exported on, wherever it makes or converts a tensor."""

        def retarget(value: Any) -> Any:
            return device if isinstance(value, torch.device) else value

        super()._move(device)
        for layer in self.modules():
            if isinstance(layer, torch.fx.GraphModule):
                for node in layer.graph.nodes:
                    node.args, node.kwargs = torch.fx.node.map_aggregate((node.args, node.kwargs), retarget)
                layer.recompile()
