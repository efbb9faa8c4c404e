"""The mean and covariance of a stream of images, in float64."""

from itertools import pairwise

import torch
from scipy.linalg.blas import dsyrk
from torch import Tensor

from dprime.core.modules import needs_gradient
from dprime.errors import DprimeError

BLOCK = 512  # rows of the scatter matrix that a GPU updates at a time
# Images are gathered for an update. With few, moving the matrix and waking threads take as long as the products.
GATHERED_IMAGES, GATHERED_VALUES = 2000, 2**22


class Moments:
    """The `mean` and the `covariance` of vectors or images, which may be added in any number of parts.

    They are kept in float64, by Chan, Golub and LeVeque's update. Images that need a gradient are refused.

    Args:
        size: The length of a vector, or the number of pixels in an image.
        device: Where the moments are kept.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> moments = dp.Moments(1).add(torch.tensor([[1.0], [2.0]])).add(torch.tensor([[6.0]]))
        >>> moments.mean.item(), moments.covariance.item()
        (3.0, 7.0)
    """

    def __init__(self, size: int, device: torch.device | str = "cpu") -> None:
        self.count = 0
        self.mean = torch.zeros(size, dtype=torch.float64, device=device)
        # Symmetric, so only the blocks on and above the diagonal are computed.
        self._scatter = self.mean.new_zeros(size, size)
        self._rows = self.mean.new_empty(min(20_000, max(GATHERED_IMAGES, GATHERED_VALUES // size)), size)
        self._waiting = 0

    @property
    def covariance(self) -> Tensor:
        if self.count < 2:
            raise DprimeError(f"A covariance needs at least 2 images, not {self.count}.")
        upper = self._flushed().triu()
        return upper.add_(upper.triu(1).T).div_(self.count - 1)

    def add(self, images: Tensor) -> "Moments":
        """Take in `images` of shape (n, size) or (n, height, width). It returns the moments themselves."""
        if needs_gradient(images):
            raise DprimeError("Moments keep no gradient. Detach the images, or use torch.cov on their channel outputs.")
        for part in images.detach().flatten(1).split(len(self._rows)) if len(images) else ():
            rows = self._next_rows(len(part)).copy_(part)
            rows -= (mean := rows.mean(0))
            self._next_rows(1).copy_(self._shift_to(mean, len(part)))
        return self

    def merge(self, other: "Moments") -> "Moments":
        """Take in all that the `other` moments have. It returns the moments themselves."""
        if other.count:
            self._scatter += other._flushed()
            self._next_rows(1).copy_(self._shift_to(other.mean, other.count))
        return self

    def _shift_to(self, mean: Tensor, count: int) -> Tensor:
        """Take in another part's mean. Gives the row whose outer product is the scatter between the parts."""
        gap, total = mean - self.mean, self.count + count
        between = gap[None] * (self.count * count / total) ** 0.5
        self.mean, self.count = self.mean + gap * (count / total), total
        return between

    def _next_rows(self, count: int) -> Tensor:
        """Room for rows whose outer products belong in the scatter matrix."""
        if self._waiting + count > len(self._rows):
            self._flushed()
        self._waiting += count
        return self._rows[self._waiting - count : self._waiting]

    def _flushed(self) -> Tensor:
        if self._waiting:
            rows, self._waiting = self._rows[: self._waiting], 0
            if rows.device.type == "cpu":  # torch has no symmetric product
                dsyrk(1, rows.numpy().T, beta=1, c=self._scatter.numpy().T, lower=True, overwrite_c=True)
            else:
                add_upper_blocks(self._scatter, rows)
        return self._scatter


def add_upper_blocks(scatter: Tensor, rows: Tensor) -> None:
    """Add the rows' outer products to the blocks on and above the diagonal."""
    for start, stop in pairwise([*range(0, len(scatter), BLOCK), len(scatter)]):
        scatter[start:stop, start:].addmm_(rows[:, start:stop].T, rows[:, start:])
