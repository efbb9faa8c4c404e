"""Optimisers, through torch's functions. Its `Optimizer` class imports the compiler, which costs a job two seconds."""

import torch
from torch import Tensor, nn
from torch.optim.adam import adam
from torch.optim.sgd import sgd


class Optimiser:
    def __init__(self, model: nn.Module) -> None:
        self.parameters: list[Tensor] = [p for p in model.parameters() if p.requires_grad]
        self.means = [torch.zeros_like(p) for p in self.parameters]

    @property
    def state(self) -> list[Tensor]:
        return self.means

    def step(self, loss: Tensor, learning_rate: float) -> None:
        # The fused kernels need each gradient laid out like its parameter, which `backward` sees to.
        loss.backward()
        with torch.no_grad():
            self._update([torch.zeros_like(p) if p.grad is None else p.grad for p in self.parameters], learning_rate)
        for parameter in self.parameters:
            parameter.grad = None

    def _update(self, gradients: list[Tensor], learning_rate: float) -> None:
        raise NotImplementedError


class Adam(Optimiser):
    def __init__(self, model: nn.Module) -> None:
        super().__init__(model)
        self.squares = [torch.zeros_like(p) for p in self.parameters]
        self.steps = [torch.zeros((), device=p.device) for p in self.parameters]

    @property
    def state(self) -> list[Tensor]:
        return [*self.means, *self.squares, *self.steps]

    def _update(self, gradients: list[Tensor], learning_rate: float) -> None:
        adam(
            self.parameters,
            gradients,
            self.means,
            self.squares,
            [],
            self.steps,
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=learning_rate,
            weight_decay=0,
            eps=1e-8,
            maximize=False,
        )


class SGD(Optimiser):
    """With momentum 0.9, and gradients cut to norm 5."""

    def _update(self, gradients: list[Tensor], learning_rate: float) -> None:
        nn.utils.clip_grad_norm_(self.parameters, 5.0)
        sgd(
            self.parameters,
            gradients,
            [*self.means],
            lr=learning_rate,
            momentum=0.9,
            weight_decay=0,
            dampening=0,
            nesterov=False,
            maximize=False,
        )


OPTIMISERS = {"adam": Adam, "sgd": SGD}
