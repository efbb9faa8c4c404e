"""Every public function of tensors has the right gradient, or refuses a tensor that needs one."""

from functools import partial

import pytest
import torch
from torch import nn
from torch.autograd import gradcheck

import dprime
from dprime.errors import DprimeError
from dprime.systems.volume import Volume

LABELS = torch.tensor([0, 1])
SYSTEM = dprime.ImagingSystem(blur_sd=1, sigma_p=0.1, sigma_g=0.2, downsampling=2, resampling="bicubic")
CLUSTERS = dprime.CalcificationSignal()
SCANNER = dprime.Tomosynthesis(height=12, width=12, pixel=1.0, views=2)


def seeded():
    return torch.Generator().manual_seed(0)


def values(*shape):
    return (1 + torch.rand(shape, dtype=torch.float64)).requires_grad_()


def with_random_weights(network):
    """Ours start with a last layer of zeros, which would hide the rest."""
    for weights in network.parameters():
        nn.init.normal_(weights, std=0.2)
    return network.double().eval()


OF_IMAGES = {
    "gaussian_blur": lambda: lambda x: dprime.gaussian_blur(x, sd=1.2),
    "add_noise": lambda: lambda x: dprime.add_noise(x, seeded(), sigma_p=0.5, sigma_g=0.1, twins=True),
    "add_noise without any": lambda: lambda x: dprime.add_noise(x - 1.5, seeded(), sigma_p=0.5, sigma_g=0),
    "ImagingSystem": lambda: lambda x: SYSTEM.low_resolution(x, seeded()) + SYSTEM.high_resolution(x, seeded()),
    "RayleighSignal": lambda: lambda x: dprime.RayleighSignal().insert(x, LABELS, seeded()),
    "CalcificationSignal": lambda: lambda x: CLUSTERS.insert(x, LABELS, seeded()),
    "Disc": lambda: lambda x: dprime.Disc(diameter=3).insert(x, LABELS, seeded()),
    "Gaussian": lambda: lambda x: dprime.Gaussian(diameter=3).insert(x, LABELS, seeded()),
    "Insert": lambda: lambda x: dprime.Insert(pixel=1).insert(x, LABELS, seeded()),
    "UNet": lambda: with_random_weights(dprime.UNet(levels=1, filters=2)),
    "detectability": lambda: (
        lambda x: dprime.detectability(
            *x.view(2, -1, 2, 2), torch.ones(3, 2, 2).cumsum(0) ** torch.arange(4).view(2, 2)
        )
    ),
    "mse": lambda: lambda x: dprime.mse(x, x.flip(0)),
    "psnr": lambda: lambda x: dprime.psnr(x, x.flip(0), data_range=2),
    "ssim": lambda: lambda x: dprime.ssim(x, x.flip(0), data_range=2),
    "SRCNN": lambda: with_random_weights(dprime.SRCNN(filters=2, first_kernel=3, kernel=3)),
    "SRGAN": lambda: partial(dprime.restore, with_random_weights(dprime.SRGAN(blocks=1, filters=2))),
    "restore": lambda: partial(dprime.restore, nn.Conv2d(1, 1, 3, padding=1).double()),
    "ResNetObserver": lambda: with_random_weights(dprime.ResNetObserver(size=12, blocks=1, filters=2)),
    "ResNetObserver, dense": lambda: with_random_weights(
        dprime.ResNetObserver(size=12, blocks=1, filters=2, head="dense")
    ),
    "Tomosynthesis": lambda: lambda x: SCANNER.reconstruct(SCANNER.expose(x, seeded()), 10.0),
    "Tomosynthesis, projecting": lambda: lambda x: SCANNER.project(Volume(x, x > 0, (1.0, 1.0, 1.0))),
}
TEMPLATES = {
    "hotelling_template": dprime.hotelling_template,
    "regularised_templates": lambda k, d: dprime.regularised_templates(k, d, thresholds=[0.5, 1e-6]),
    "channelised_template": lambda k, d: dprime.channelised_template(k, d, channels=torch.ones(2, 4).triu()),
}
WITHOUT_TENSOR_RESULTS = {"evaluate", "Evaluation", "open_stack", "open_images", "roc", "compare", "Scores", "Task"}
WITHOUT_TENSOR_INPUTS = {"clustered_lumpy", "power_law_noise", "BreastPhantom", "gabor_channels"}
WITHOUT_TENSOR_INPUTS |= {"simulate", "ImageSet", "open_store", "train_restorer", "load_restorer", "load_observer"}


def test_every_public_name_is_covered_here():
    without_tensors = dprime.Background, dprime.Observer, dprime.Restorer
    named = {*OF_IMAGES, *TEMPLATES, *WITHOUT_TENSOR_RESULTS, *WITHOUT_TENSOR_INPUTS, "Signal", "System"}
    for name in (
        {*dprime.__all__} - named - {"Moments", "PythonSignal", "PythonSystem", "CT", "MRI"}
    ):  # which are tested below
        assert issubclass(getattr(dprime, name), without_tensors), name


@pytest.mark.parametrize("name", OF_IMAGES)
def test_functions_of_images(name):
    assert gradcheck(OF_IMAGES[name](), values(2, 12, 12), fast_mode=True)


@pytest.mark.parametrize("name", TEMPLATES)
@pytest.mark.parametrize("variances", [[4.0, 4, 4, 4], [5.0, 4, 1, 0.1]])
def test_templates_even_where_eigenvalues_are_equal(name, variances):
    turn = torch.linalg.qr(torch.randn(4, 4, dtype=torch.float64))[0]
    covariance = turn @ torch.diag(torch.tensor(variances).double()) @ turn.T
    assert gradcheck(TEMPLATES[name], (covariance.requires_grad_(), values(4)))


def test_what_has_no_gradient_refuses_a_tensor_that_needs_one():
    for call in (
        lambda x: dprime.Moments(4).add(x),
        lambda x: dprime.PythonSignal(source=lambda images, *_: images).insert(x, LABELS, seeded()),
        lambda x: dprime.PythonSystem(source=lambda images, _: images).measure(x, seeded()),
        lambda x: dprime.add_noise(x, seeded(), sigma_p=1, sigma_g=0, poisson=True),
        lambda x: dprime.channelised_template(torch.eye(4), torch.ones(4), channels=x),
    ):
        with pytest.raises(DprimeError, match="gradient"):
            call(values(3, 4))
        with torch.no_grad():
            call(values(3, 4))


def test_noise_is_the_same_with_and_without_a_gradient():
    images = values(2, 8, 8).float()
    first, second = (dprime.add_noise(each, seeded(), sigma_p=0.3, sigma_g=0.1) for each in (images, images.detach()))
    assert torch.equal(first, second)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
@pytest.mark.parametrize("shape", [(3, 8, 10), (3, 1, 8, 10)])
def test_restore_takes_any_module_and_any_float_and_leaves_the_module_alone(dtype, shape):
    module = nn.Sequential(nn.Conv2d(1, 4, 3, padding=1), nn.BatchNorm2d(4), nn.PixelShuffle(2))
    images = torch.rand(shape).to(dtype)
    restored = dprime.restore(module, images)
    assert module.training and not restored.requires_grad and restored.shape == (*shape[:-2], 16, 20)
    expected = module.eval()(images.float().view(3, 1, 8, 10)).to(dtype)
    torch.testing.assert_close(restored.view_as(expected), expected)
    assert torch.equal(dprime.restore(dprime.SRCNN(), images), images.float().to(dtype))  # which starts as the identity


def test_roc_takes_scores_straight_from_a_network():
    assert dprime.roc(torch.tensor([0, 0, 1, 1]), torch.arange(4.0, requires_grad=True).bfloat16()).auc == 1


def test_a_callers_tf32_is_off_inside_and_back_afterwards():
    seen = []
    module = nn.Identity()
    module.register_forward_hook(
        lambda *_: seen.append((torch.backends.cuda.matmul.allow_tf32, torch.backends.cudnn.allow_tf32))
    )
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = True
    try:
        dprime.restore(module, torch.rand(1, 4, 4))
        assert seen == [(False, False)] and torch.backends.cuda.matmul.allow_tf32 and torch.backends.cudnn.allow_tf32
    finally:
        torch.set_float32_matmul_precision("highest")


def test_scanners_which_compute_in_float32():
    ct, mri = dprime.CT(size=12, views=8, cells=100, cell=8, pixel=4), dprime.MRI(acceleration=2)
    images, step = (100 + 10 * torch.rand(2, 12, 12)).requires_grad_(), torch.rand(2, 12, 12)
    for scan in (lambda x: ct.reconstruct(ct.project(x)), lambda x: mri.image(x, "lr", seeded())):
        (gradient,) = torch.autograd.grad(scan(images).sum(), images)
        change = (scan(images + step) - scan(images - step)).sum().item() / 2
        assert (gradient * step).sum().item() == pytest.approx(change, rel=0.01)
    with pytest.raises(DprimeError, match="no gradient"):
        ct.measure(images, seeded())


def test_detectability_of_float32_images_is_that_of_float64_ones_even_under_autocast():
    absent, channels = dprime.clustered_lumpy(200, seed=0, size=32, clusters=10), dprime.gabor_channels(32)
    present = absent + 0.3 * torch.eye(32)
    expected = float(dprime.detectability(absent.double(), present.double(), channels))
    with torch.autocast("cpu", torch.bfloat16):
        assert float(dprime.detectability(absent, present, channels)) == pytest.approx(expected, rel=1e-4)
