"""Call any `torch.nn.Module` on images, whatever its precision and its device, and leave it as it was."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn

from dprime.core.devices import full_precision
from dprime.errors import DprimeError


def call_module(module: nn.Module, images: Any) -> Tensor:
    """On images (n, height, width), in evaluation mode. The result has a gradient only if the images need one."""
    given = torch.as_tensor(images)
    return run_module(module, given if getattr(module, "takes_planes", False) else given[:, None])


def run_module(module: nn.Module, batch: Tensor, *others: Any) -> Tensor:
    """The same, on a batch in the shape that the module takes."""
    with evaluating(module), full_precision(), torch.set_grad_enabled(needs_gradient(batch)):
        return only_output(module(like_weights(batch, module), *others)).to(batch.device)


def like_weights(images: Tensor, module: nn.Module) -> Tensor:
    """In the precision and on the device of the module's weights. One without any gets float32 or more."""
    weights = (each for each in chain(module.parameters(), module.buffers()) if each.is_floating_point())
    if (first := next(weights, None)) is None:
        return images.to(torch.promote_types(images.dtype, torch.float32))
    return images.to(first.device, first.dtype)


def only_output(output: Any) -> Tensor:
    """What a model gave, as a tensor."""
    if isinstance(output, list | tuple | dict):
        if len(output) != 1:
            raise DprimeError(f"It gives {len(output)} outputs. Wrap it so that it gives one alone.")
        (output,) = output.values() if isinstance(output, dict) else output
    return torch.as_tensor(output)


def needs_gradient(*tensors: Tensor) -> bool:
    return torch.is_grad_enabled() and any(each.requires_grad for each in tensors)


@contextmanager
def evaluating(module: nn.Module) -> Iterator[None]:
    """By each layer's flag, since an exported program refuses `eval`."""
    in_training = [layer for layer in module.modules() if layer.training]
    for layer in in_training:
        layer.training = False
    try:
        yield
    finally:
        for layer in in_training:
            layer.training = True
