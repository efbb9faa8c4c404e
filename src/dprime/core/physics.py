"""A system as a model of its measurements sees it, under the names that DeepInverse gives these operators."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from dprime.core.system import System, with_channels, without_channels

MOST_ITERATIONS, TOLERANCE = 200, 1e-5


class Physics:
    """Images `x` and measurements `y` are real, and have an axis of channels after that of the cases."""

    noise_model: Any = None  # with a `sigma`, where the noise is Gaussian with one SD

    def __init__(self, system: System) -> None:
        self.system = system

    def A_dagger(self, y: Tensor, **_: Any) -> Tensor:
        """The system's own reconstruction."""
        return with_channels(self.system.reconstruct(without_channels(y)))


class KnownPhysics(Physics):
    """That of a system whose noise-free measurement is linear in the object, but for a constant."""

    def A(self, x: Tensor) -> Tensor:
        """The measurement without noise."""
        raise NotImplementedError

    def A_adjoint(self, y: Tensor) -> Tensor:
        """The adjoint of the linear part of `A`."""
        raise NotImplementedError

    def A_adjoint_A(self, x: Tensor) -> Tensor:
        return self.A_adjoint(self.A(x))

    def A_A_adjoint(self, y: Tensor) -> Tensor:
        return self.A(self.A_adjoint(y))

    def A_vjp(self, x: Tensor, v: Tensor) -> Tensor:
        return self.A_adjoint(v)

    def prox_l2(self, z: Tensor, y: Tensor, gamma: float | Tensor, **_: Any) -> Tensor:
        """The x that minimises gamma |A(x) - y|^2 + |x - z|^2."""
        constant = self.A(torch.zeros_like(z[:1]))
        return conjugate_gradients(
            lambda x: gamma * self.A_adjoint(self.A(x) - constant) + x, gamma * self.A_adjoint(y - constant) + z
        )


def conjugate_gradients(
    operator: Callable[[Tensor], Tensor], target: Tensor, iterations: int = MOST_ITERATIONS
) -> Tensor:
    """Solve operator(x) = target. Each case stops when it has converged, so it does not depend on its batch."""

    def dot(first: Tensor, second: Tensor) -> Tensor:
        return (first.conj() * second).real.sum(tuple(range(1, target.ndim)), keepdim=True)

    solution, residual, direction = torch.zeros_like(target), target, target
    error = dot(residual, residual)
    enough = TOLERANCE**2 * error
    for _ in range(iterations):
        if not (is_open := error > enough).any():
            break
        product = operator(direction)
        step = is_open * error / dot(direction, product).where(is_open, 1)
        solution, residual = solution + step * direction, residual - step * product
        before, error = error, dot(residual, residual)
        direction = residual + is_open * error / before.where(is_open, 1) * direction
    return solution
