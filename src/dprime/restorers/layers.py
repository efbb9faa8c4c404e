"""What our networks share: the first and last convolution, and the residual form."""

from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dprime.core.devices import full_precision, low_precision
from dprime.core.geometry import trim
from dprime.restorers.network import RestorerNetwork
from dprime.training.batches import Batch


class WhitenedConv(nn.Conv2d):
    """A convolution of the image, whose weights are held in a basis that whitens its patches.

    It can be any convolution of its size. But patches of a lumpy background vary a million times more in
    some directions than in others, and in the plain basis the fine ones take far longer to learn. It runs
    in float32 and gives centred values, which later layers may round.
    """

    offset: Tensor
    whitening: Tensor

    def __init__(self, filters: int, kernel: int) -> None:
        super().__init__(1, filters, kernel)
        self.register_buffer("offset", torch.zeros(()))
        self.register_buffer("whitening", torch.eye(kernel**2))

    def calibrate(self, images: Tensor) -> None:
        kernel = self.kernel_size[0]
        self.offset = images.mean()
        patches = (images - self.offset).unfold(1, kernel, 3).unfold(2, kernel, 3).reshape(-1, kernel**2).double()
        variances, directions = torch.linalg.eigh(patches.T @ patches / len(patches))
        gains = (variances + 1e-8 * variances[-1] + 1e-12).rsqrt()  # the floor keeps rounding errors small
        self.whitening = (directions * gains @ directions.T).float()

    def forward(self, images: Tensor) -> Tensor:
        kernels = (self.weight.flatten(1) @ self.whitening).view(-1, *self.kernel_size, 1).permute(0, 3, 1, 2)
        with full_precision():
            return F.conv2d((images - self.offset)[..., None].permute(0, 3, 1, 2), kernels, self.bias)


class Readout(nn.Conv2d):
    """A convolution down to one channel, which starts at zero.

    One output channel fills a sixteenth of a vector unit. So it is computed as 16 shifted copies at stride
    4, which give the same sums several times faster.
    """

    def __init__(self, filters: int, kernel: int) -> None:
        super().__init__(filters, 1, kernel, bias=False)
        nn.init.zeros_(self.weight)

    def forward(self, features: Tensor) -> Tensor:
        height, width = (size - self.kernel_size[0] + 1 for size in features.shape[-2:])
        shifted = F.pad(self.weight[0], (3,) * 4).unfold(1, 4, 1).unfold(2, 4, 1)
        kernels = shifted.flip(-2, -1).flatten(-2).permute(3, 0, 1, 2).contiguous(memory_format=torch.channels_last)
        if height % 4 or width % 4:
            features = F.pad(features, (0, -width % 4, 0, -height % 4))
        return F.pixel_shuffle(F.conv2d(features, kernels, stride=4), 4)[:, 0, :height, :width]


class ResidualRestorer(RestorerNetwork):
    """A network that predicts hr - lr. No layer pads, so each side of its output loses the receptive field."""

    def __init__(self, first: WhitenedConv, rest: nn.Module, *, mixed_precision: bool) -> None:
        super().__init__()
        self.first, self.rest, self.mixed_precision = first, rest, mixed_precision
        self.receptive_field = sum(
            layer.kernel_size[0] // 2 for layer in self.modules() if isinstance(layer, nn.Conv2d)
        )

    def calibrate(self, pairs: Iterator[Batch]) -> None:
        self.first.calibrate(trim(next(pairs)[0], self.receptive_field))

    def forward(self, images: Tensor) -> Tensor:
        features = self.first(images)
        with low_precision(images.device, self.mixed_precision), full_precision():
            residual = self.rest(features)
        return trim(images, self.receptive_field) + residual
