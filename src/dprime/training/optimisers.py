"""Adam, and gradient descent with momentum.

These call torch.optim's functions. Its classes import torch's compiler, which adds a second to every training.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adam import adam
from torch.optim.sgd import sgd

ADAM: dict[str, Any] = {
    "beta1": 0.9,
    "beta2": 0.999,
    "eps": 1e-8,
    "weight_decay": 0,
    "amsgrad": False,
    "maximize": False,
}
SGD: dict[str, Any] = {"momentum": 0.9, "dampening": 0, "weight_decay": 0, "nesterov": False, "maximize": False}
SGD_GRADIENT_NORM = 5.0  # longer gradients are cut to this


class Optimiser:
    """`state` has a list of tensors for each parameter, and is all that a checkpoint must keep."""

    def __init__(self, kind: str, model: nn.Module) -> None:
        self.is_adam = kind == "adam"
        self.parameters = [each for each in model.parameters() if each.requires_grad]
        self.state = [self._fresh_state(each) for each in self.parameters]

    def _fresh_state(self, parameter: Tensor) -> list[Tensor]:
        if not self.is_adam:
            return [torch.zeros_like(parameter)]  # the momentum
        steps = torch.zeros((), dtype=torch.float32, device=parameter.device)
        return [torch.zeros_like(parameter), torch.zeros_like(parameter), steps]

    def load(self, state: list[list[Tensor]]) -> None:
        for ours, saved in zip(self.state, state, strict=True):
            for tensor, value in zip(ours, saved, strict=True):
                tensor.copy_(value)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Move the parameters that have a gradient, and clear it."""
        moved = [(each, each.grad, *state) for each, state in zip(self.parameters, self.state, strict=True)]
        parameters, gradients, *state = map(list, zip(*(each for each in moved if each[1] is not None), strict=True))
        if self.is_adam:
            means, squares, steps = state
            adam(parameters, gradients, means, squares, [], steps, fused=True, lr=rate, **ADAM)
        else:
            nn.utils.clip_grad_norm_(parameters, SGD_GRADIENT_NORM)
            sgd(parameters, gradients, state[0], lr=rate, **SGD)
        for parameter in parameters:
            parameter.grad = None
