import pytest
import torch
import torch.nn.functional as F

from dprime import SRCNN, SRGAN, restore
from dprime.core.streams import initial_weights
from dprime.restorers.layers import Readout, WhitenedConv
from dprime.restorers.srgan import Adversary, Discriminator, PReLU


@pytest.mark.parametrize(("kernel", "shape"), [(5, (20, 24)), (9, (15, 18)), (1, (3, 5))])
def test_the_fast_readout_is_a_plain_convolution(kernel, shape, generator):
    layer = Readout(3, kernel)
    torch.nn.init.normal_(layer.weight, generator=generator)
    features = torch.randn(2, 3, *shape, generator=generator)
    torch.testing.assert_close(layer(features), F.conv2d(features, layer.weight)[:, 0], atol=1e-4, rtol=0)


def test_the_first_layers_basis_whitens_patches(generator):
    images = 50 + torch.randn(200, 30, 30, generator=generator).cumsum(1).cumsum(2)
    layer = WhitenedConv(9, 3)
    layer.calibrate(images)
    with torch.no_grad():
        layer.weight.copy_(torch.eye(9).view(9, 1, 3, 3))
        outputs = layer(images)[:, :, ::3, ::3]
    torch.testing.assert_close(torch.cov(outputs.transpose(0, 1).flatten(1)), torch.eye(9), atol=0.01, rtol=0)


def test_the_fast_prelu_is_torchs(generator):
    features, found = torch.randn(100, generator=generator, requires_grad=True), []
    for layer in (PReLU(), torch.nn.PReLU()):
        output = layer(features)
        found.append(torch.cat([output, *torch.autograd.grad(output.square().sum(), [features, layer.weight])]))
    assert torch.allclose(*found)


def test_srcnn_has_the_papers_layers():
    shapes = [tuple(layer.weight.shape) for layer in SRCNN(layers=4).modules() if isinstance(layer, torch.nn.Conv2d)]
    assert shapes == [(32, 1, 9, 9), (32, 32, 5, 5), (32, 32, 5, 5), (1, 32, 5, 5)]


@pytest.mark.parametrize(
    ("network", "pixels"), [(SRCNN(layers=2), 6), (SRCNN(layers=8), 18), (SRGAN(blocks=2, filters=4), 13)]
)
def test_an_untrained_restorer_is_the_identity(network, pixels, generator):
    images = 50 + torch.randn(2, 21, 30, generator=generator)
    assert network.receptive_field == pixels
    assert torch.equal(restore(network, images), images)


def test_one_loss_gives_each_adversary_the_gradient_of_its_own_objective(generator):
    with initial_weights(0, "test"):
        network, judge = SRGAN(blocks=1, filters=4), Discriminator(filters=2)
        torch.nn.init.normal_(network.rest[-1].weight, std=0.1)
    lr, hr = torch.randn(4, 38, 38, generator=generator), torch.randn(4, 16, 16, generator=generator)
    Adversary(network, judge, 0.5)(lr, hr).backward()

    restored = network(lr)
    real, fake = judge(torch.cat([hr, restored])).chunk(2)
    ones, entropy = torch.ones(4), F.binary_cross_entropy_with_logits
    objectives = {
        network: F.mse_loss(restored, hr) + 0.5 * entropy(fake, ones),
        judge: entropy(real, ones) + entropy(fake, 0 * ones),
    }
    for player, objective in objectives.items():
        expected = torch.autograd.grad(objective, list(player.parameters()), retain_graph=True)
        torch.testing.assert_close([parameter.grad for parameter in player.parameters()], list(expected))
