"""Poisson counts from normal draws, which is several times faster than drawing them, and lets twins share a draw."""

import torch
from torch import Tensor

FEW = 50  # under this mean, the distribution is summed term by term
MOST_OF_FEW = 120  # a count that such a mean all but never reaches


def poisson_counts(means: Tensor, normal: Tensor) -> Tensor:
    """The counts that lie at the same quantiles as the standard `normal` draws, which are broadcast against `means`.

    Large means take Giles's expansion (ACM Transactions on Mathematical Software 42, 7, 2016). It misses by one count
    in about 1 of 1,000 draws at a mean of 50, and less often above.
    """
    squared, sd = normal.square(), means.sqrt()
    counts = torch.addcmul(means, sd, normal).add_(squared, alpha=1 / 6).add_(1 / 3)
    counts.addcdiv_(squared.add_(2).mul_(normal), sd, value=-1 / 72).floor_()
    if means.min() < FEW:
        is_few = means < FEW
        counts[is_few] = _by_summing(means[is_few].double(), normal.expand_as(means)[is_few].double()).to(counts)
    return counts


def _by_summing(means: Tensor, normal: Tensor) -> Tensor:
    term, counts = (-means).exp(), torch.zeros_like(means)
    left = torch.special.ndtr(normal) - term
    for count in range(1, MOST_OF_FEW):
        if not (is_more := left > 0).any():
            break
        counts += is_more
        left -= term.mul_(means).div_(count)
    return counts
