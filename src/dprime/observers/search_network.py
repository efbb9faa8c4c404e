"""What a network must offer to be an observer in search."""

from torch import Tensor, nn

from dprime.training.preconditioning import SplitLocalMean


class SearchNetwork(nn.Module):
    is_linear = False
    pooling: str  # of its evidence over locations: mean (of its exponential) or max
    input: SplitLocalMean

    def respond(self, images: Tensor) -> Tensor:
        """Evidence for a lesion at each location: (images, 1, height, width)."""
        raise NotImplementedError

    def loss(self, inputs: Tensor, targets: Tensor) -> Tensor:
        """An input is an image and its region's mask. A target is a lesion's radius (0: none), row and column."""
        raise NotImplementedError

    def evidence(self, responses: Tensor, gain: float) -> Tensor:
        return responses  # a network is not told the amplitude

    def start(self) -> None:
        """Take on any weights that training begins from."""
