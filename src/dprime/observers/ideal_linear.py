"""The ideal observer of a known or a Gaussian background, which is a template on the measurement."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from dprime.core.physics import conjugate_gradients
from dprime.core.system import System
from dprime.core.task import Objects, Task
from dprime.observers.ideal import NoIdeal

MOST_ITERATIONS = 3000
SAMPLED_BACKGROUNDS = 8
MOST_VARIATION = 0.1  # of the noise's variance from one background to the next, as its relative SD
MOST_CHANGE = 0.1  # the most by which the signal may change that variance


def ideal_template(task: Task, system: System, device: torch.device) -> tuple[Tensor, float]:
    """The weight of each measured value, and d'. The noise is taken as Gaussian, with the mean object's variance."""
    background: Any = task.background
    samples = background.draw("train", 0, SAMPLED_BACKGROUNDS, torch.Generator().manual_seed(0)).to(device)
    mean = samples[:1] if background.distribution == "known" else torch.full_like(samples[:1], background.mean)
    both, labels = mean.expand(2, -1, -1), torch.arange(2)
    expected = system.expected(Objects(task.signal.insert(both, labels, torch.Generator()), both, labels, task.signal))
    variances = system.noise_variance(expected.double())
    weights, signal = 1 / variances.mean(0), expected[1].double() - expected[0]
    if (variances[1] / variances[0] - 1).abs().max() > MOST_CHANGE:
        raise NoIdeal("No ideal observer is known for this task, since the signal changes the noise's variance.")
    if background.distribution == "known":
        return (weights * signal).flatten(), float((weights * signal**2).sum().sqrt())

    relative = weights * system.noise_variance(system.expected(Objects.of(samples)).double()) - 1
    if (relative.square().mean(0) * signal**2).sum() > MOST_VARIATION**2 * (signal**2).sum():
        raise NoIdeal("No ideal observer is known for this task, since the background changes the noise's variance.")
    spectrum = background.spectrum((background.size,) * 2).to(device)
    imitated, improbability = _imitation(system, mean, spectrum, weights, signal)
    rest = signal - imitated
    return (weights * rest).flatten(), float(((weights * rest**2).sum() + improbability).sqrt())


def _imitation(
    system: System, mean: Tensor, spectrum: Tensor, weights: Tensor, signal: Tensor
) -> tuple[Tensor, Tensor]:
    """The measurement of the background that best imitates the signal, and that background's squared length in SDs.

    d' squared is the least sum of that length and of what is left of the signal, in SDs of the noise. So a solution
    that is not quite exact can only put the ceiling too high.
    """
    zeros = torch.zeros_like(mean, dtype=torch.float64, requires_grad=True)
    with torch.enable_grad():
        constant = system.expected(Objects.of(zeros.to(mean)))

    def forward(image: Tensor) -> Tensor:
        scale = 1000 / image.abs().max().clamp_min(1e-300)  # so that rounding takes little beside the constant
        return (system.expected(Objects.of((scale * image).to(mean))) - constant.detach())[0].double() / scale

    def adjoint(values: Tensor) -> Tensor:
        return torch.autograd.grad(constant, zeros, (weights * values)[None].to(constant), retain_graph=True)[0]

    def filtered(gains: Tensor) -> Callable[[Tensor], Tensor]:
        return lambda image: torch.fft.ifft2(torch.fft.fft2(image) * gains).real

    # Away from the edges the system acts much as a filter. Undoing that one leaves few iterations to do.
    size, point = mean.shape[-1], torch.zeros_like(zeros)
    point[0, size // 2, size // 2] = 1
    steadying = (1 + spectrum * torch.fft.fft2(adjoint(forward(point))).abs()).rsqrt()
    in_sds, coloured = filtered(steadying), filtered(steadying * spectrum.sqrt())
    solution = conjugate_gradients(
        lambda each: coloured(adjoint(forward(coloured(each)))) + in_sds(in_sds(each)),
        coloured(adjoint(signal)),
        MOST_ITERATIONS,
    )
    return forward(coloured(solution)), in_sds(solution).square().sum()
