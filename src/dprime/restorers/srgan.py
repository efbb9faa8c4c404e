"""SRGAN (Ledig et al., CVPR 2017), without upsampling and without the VGG loss."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.func import functional_call

from dprime.core.devices import low_precision
from dprime.restorers.layers import Readout, ResidualRestorer, WhitenedConv
from dprime.restorers.network import RestorerNetwork
from dprime.training.preconditioning import SplitLocalMean


class PReLU(nn.PReLU):
    def forward(self, features: Tensor) -> Tensor:
        """The same function. On a CPU, torch's own takes four times as long to differentiate."""
        return torch.lerp(features.relu(), features, self.weight.to(features.dtype))


class Skip(nn.Sequential):
    """Layers that do not pad, with their input added to their output."""

    def forward(self, features: Tensor) -> Tensor:
        branch = super().forward(features)
        # Not a slice, whose gradient has another layout in memory, and so slows each layer before it.
        cut = (features.shape[-1] - branch.shape[-1]) // 2
        return branch + F.pad(features, (-cut,) * 4).to(branch.dtype)


class SRGAN(ResidualRestorer):
    """The generator of SRGAN: a residual network for super-resolution.

    `train_restorer` trains it on MSE, and then against a discriminator as well.

    Args:
        blocks: The number of residual blocks.
        filters: The filters in each convolution.
        mixed_precision: Whether to compute in bfloat16 inside, on hardware that has it.

    Examples:
        >>> import torch
        >>> import dprime as dp
        >>> dp.restore(dp.SRGAN(blocks=1, filters=8), torch.rand(2, 32, 32)).shape
        torch.Size([2, 32, 32])
    """

    def __init__(self, *, blocks: int = 16, filters: int = 64, mixed_precision: bool = False) -> None:
        def normalised() -> tuple[nn.Module, nn.Module]:
            return nn.Conv2d(filters, filters, 3, bias=False), nn.BatchNorm2d(filters)

        trunk = [Skip(*normalised(), PReLU(), *normalised()) for _ in range(blocks)]
        rest = nn.Sequential(PReLU(), Skip(*trunk, *normalised()), Readout(filters, 9))
        super().__init__(WhitenedConv(filters, 9), rest, mixed_precision=mixed_precision)


class Discriminator(nn.Module):
    """Eight convolutions, which halve the image and double the filters in turn, then two dense layers."""

    def __init__(self, *, filters: int = 64, mixed_precision: bool = False) -> None:
        super().__init__()
        self.mixed_precision = mixed_precision
        self.input = SplitLocalMean()
        self.layers = nn.Sequential(nn.Conv2d(2, filters, 3, padding=1), nn.LeakyReLU(0.2))
        for layer in range(1, 8):
            before, after = filters << (layer - 1) // 2, filters << layer // 2
            convolution = nn.Conv2d(before, after, 3, stride=1 + layer % 2, padding=1, bias=False)
            self.layers.extend([convolution, nn.BatchNorm2d(after, track_running_stats=False), nn.LeakyReLU(0.2)])
        self.layers.extend([nn.AdaptiveAvgPool2d(1), nn.Flatten()])
        self.layers.extend([nn.Linear(8 * filters, 16 * filters), nn.LeakyReLU(0.2), nn.Linear(16 * filters, 1)])

    def forward(self, images: Tensor) -> Tensor:
        """The log odds that each image is real."""
        channels = self.input(images)
        with low_precision(images.device, self.mixed_precision):
            return self.layers(channels)[:, 0].float()


class Adversary(nn.Module):
    """A generator and its discriminator, with one loss whose gradient moves each by its own objective."""

    def __init__(self, generator: RestorerNetwork, discriminator: Discriminator, weight: float) -> None:
        super().__init__()
        self.generator, self.discriminator, self.weight = generator, discriminator, weight

    def forward(self, lr: Tensor, hr: Tensor) -> Tensor:
        restored = self.generator(lr)
        frozen = {name: value.detach() for name, value in self.discriminator.named_parameters()}
        # Real and restored share a batch: apart, batch normalisation would hide how they differ.
        fooling = functional_call(self.discriminator, frozen, torch.cat([hr, restored]))[len(hr) :]
        real, fake = self.discriminator(torch.cat([hr, restored.detach()])).chunk(2)
        generator_loss = F.mse_loss(restored, hr) + self.weight * F.softplus(-fooling).mean()
        discriminator_loss = F.softplus(-real).mean() + F.softplus(fake).mean()
        # Its value is the generator's loss alone, which is what a training curve should show.
        return generator_loss + (discriminator_loss - discriminator_loss.detach())
