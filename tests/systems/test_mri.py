import numpy as np
import pytest
import torch

import dprime as dp
from dprime.errors import DprimeError

TASK = dp.Task(dp.PowerLaw(size=32), dp.Disc(diameter=4, contrast=3))


@pytest.fixture(scope="module")
def deepinv():
    return pytest.importorskip("deepinv")


def peer_of(deepinv, mri, **options):
    ours = mri.physics()
    return deepinv.physics.MultiCoilMRI(mask=ours.mask.clone(), coil_maps=ours.coil_maps, **options)


@pytest.mark.parametrize("seed", range(5))
def test_the_adjoint_identity_holds(seed):
    random = np.random.default_rng(seed)
    shape, coils = tuple(random.integers(8, 24, 2)), int(random.integers(1, 6))
    mask = random.random(shape) < 0.4
    mask[0, 0] = False
    x, y = torch.randn(2, *shape, dtype=torch.complex64), torch.randn(2, coils, *shape, dtype=torch.complex64)
    encoding = dp.MRI(mask=mask, coils=coils).encoding(x)
    assert abs((encoding.forward(x) * y.conj()).sum() - (x * encoding.adjoint(y).conj()).sum()) < 1e-3


@pytest.mark.parametrize("size", [32, 33])
def test_the_operators_are_those_of_deepinverse(deepinv, size):
    mri, x = dp.MRI(acceleration=3, mask="random", size=size), torch.randn(3, 2, size, size)
    ours, theirs = mri.physics(), peer_of(deepinv, mri)
    y = theirs.A(x)
    torch.testing.assert_close(ours.A(x), y, atol=1e-5, rtol=0)
    torch.testing.assert_close(ours.A_adjoint(y), theirs.A_adjoint(y), atol=1e-5, rtol=0)
    rss = theirs.A_adjoint(y, rss=True)[:, 0]
    torch.testing.assert_close(mri.reconstruct(torch.complex(y[:, 0], y[:, 1])), rss, atol=1e-5, rtol=0)
    torch.testing.assert_close(ours.prox_l2(0 * x, y, 2.0), theirs.prox_l2(0 * x, y, 2.0), atol=2e-3, rtol=0)


def test_noise_in_air_follows_the_chi_distribution_of_the_samples_taken(generator):
    images = dp.MRI(acceleration=4, coils=8, noise_sd=3).image(torch.zeros(200, 32, 32), "lr", generator)
    assert images.square().mean() == pytest.approx(2 * 8 * 9 / 4, rel=0.01)


@pytest.mark.parametrize("factor", [1, 2, 3])
def test_the_noise_of_sense_is_that_of_the_g_factor(factor, generator):
    mri = dp.MRI(acceleration=factor, centre=0, noise_sd=2, reconstruction="sense", regularisation=1e-6)
    objects = torch.full((1000, 24, 24), 500.0)
    images, maps = mri.image(objects, "lr", generator), mri.encoding(objects).coil_maps.numpy()
    folded = maps.reshape(8, factor, -1, 24).transpose(2, 3, 0, 1)  # Pruessmann's matrix for each set of pixels
    normal = folded.conj().swapaxes(2, 3) @ folded
    g = np.sqrt(np.einsum("...ii->i...", np.linalg.inv(normal)).real).reshape(24, 24)
    assert images.mean() == pytest.approx(500, abs=0.2)
    np.testing.assert_allclose(images.std(0), 2 * np.sqrt(factor) * g, rtol=0.1)
    assert (images.std(0).numpy() / g).mean() == pytest.approx(2 * np.sqrt(factor), rel=0.01)


def test_sense_by_conjugate_gradients_solves_any_mask(generator):
    mask = np.random.default_rng(0).random((12, 12)) < 0.5
    mask[0, 0] = False
    mri = dp.MRI(mask=mask, coils=4, regularisation=0.01)
    kspace = mri.measure(10 * torch.rand(2, 12, 12), generator)
    encoding = mri.encoding(kspace)
    matrix = encoding.forward(torch.eye(144).view(144, 12, 12)).flatten(1).T.numpy()
    exact = np.linalg.solve(
        matrix.conj().T @ matrix + 0.01 * np.eye(144), matrix.conj().T @ kspace.flatten(1).T.numpy()
    )
    np.testing.assert_allclose(encoding.sense(kspace, 0.01).flatten(1).T, exact, atol=0.02)


def test_the_acceleration_that_is_reported_counts_the_centre():
    for pattern in ("equispaced", "random"):
        mri = dp.MRI(acceleration=6, mask=pattern, centre=0.1).for_task(dp.Task(dp.PowerLaw(size=64), TASK.signal))
        rows = mri.sampled((64, 64))[:, 0]
        assert rows.sum() == 11 and rows[29:35].all() and mri.table_cells() == {"true_acceleration": 64 / 11}


def test_a_model_may_take_kspace_or_complex_images():
    lr = dp.simulate(TASK, dp.MRI(acceleration=2), test_images=20)

    def by_hand(y, physics):
        kspace = torch.complex(y[:, 0], y[:, 1]) * physics.mask[:, :1]
        coils = torch.fft.fftshift(torch.fft.ifft2(torch.fft.ifftshift(kspace, (2, 3)), norm="ortho"), (2, 3))
        return (coils * physics.coil_maps.conj()).sum(1, keepdim=True)

    versions = lr.restored(by_hand), lr.restored(lambda x: x, takes="complex"), lr.restored(dp.Sense()), lr
    combined, complex_valued, sense, rss = (next(each.batches()).images for each in versions)
    torch.testing.assert_close(combined, complex_valued, atol=1e-3, rtol=0)
    truth = next(dp.simulate(TASK, dp.MRI(), resolution="hr", test_images=20).batches()).images
    assert (sense - truth).std() < (rss - truth).std()


def test_deepinverse_works_as_it_is(deepinv):
    mri = dp.MRI(acceleration=2, noise_sd=0, size=32)
    noisy = peer_of(deepinv, mri, noise_model=deepinv.physics.GaussianNoise(1.0))
    model = deepinv.models.ArtifactRemoval(deepinv.models.MedianFilter(kernel_size=1), mode="adjoint")
    before = torch.get_rng_state()
    ours, theirs, again = (
        next(dp.simulate(TASK, system, test_images=8).restored(model).batches()).images
        for system in (mri, noisy, noisy)
    )
    assert torch.equal(theirs, again) and torch.equal(before, torch.get_rng_state())
    assert (theirs - ours).std() == pytest.approx(0.5**0.5, rel=0.1)
    assert (theirs - ours)[:4].sub((theirs - ours)[4:]).std() < 0.01  # twins share it

    blur = deepinv.physics.BlurFFT((1, 32, 32), torch.ones(1, 1, 3, 3) / 9)
    sharp = next(dp.simulate(TASK, blur, test_images=8).batches()).images
    torch.testing.assert_close(
        sharp, next(dp.simulate(TASK, mri, resolution="hr", test_images=8).batches()).images, atol=0.1, rtol=0
    )


@pytest.mark.parametrize("mode", ["varnet", "e2e-varnet"])
def test_a_network_of_deepinverse_gives_the_same_with_our_physics_as_with_its_own(deepinv, mode):
    mri, model = dp.MRI(acceleration=2, size=16), deepinv.models.VarNet(num_cascades=1, mode=mode)
    y = mri.physics().A(torch.randn(2, 2, 16, 16))
    torch.testing.assert_close(model(y, mri.physics()), model(y, peer_of(deepinv, mri)), atol=1e-4, rtol=0)


def test_a_model_of_kspace_can_be_trained():
    class Scaled(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.gain = torch.nn.Parameter(torch.tensor(0.9))

        def forward(self, y, physics):
            return self.gain * physics.A_adjoint(y)

    model, lr = Scaled(), dp.simulate(TASK, dp.MRI(acceleration=1, coils=2))
    trained = dp.train_restorer(model, lr, steps=150, images=32, validation_images=8, learning_rate=0.01)
    assert model.gain.item() == pytest.approx(1, abs=0.01)
    assert next(lr.restored(trained).batches(count=8)).images.shape == (8, 32, 32)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: dp.simulate(TASK, dp.MRI(acceleration=20)), "the centre alone"),
        (lambda: dp.simulate(TASK, dp.MRI(mask=[0, 1, 1, 0])), "mask is of"),
        (lambda: dp.MRI(mask=[1, 1, 0, 0, 0, 1]), "fftshift"),
        (lambda: dp.MRI(mask=[0, 0.5, 1]), "0s and 1s"),
        (lambda: dp.MRI(mask="equispace"), "equispaced, random or"),
        (lambda: dp.MRI(mask=[0, 1, 0], acceleration=2), "only one"),
        (lambda: dp.simulate(TASK, dp.CT()).restored(dp.Sense()), "for the system mri"),
        (lambda: dp.simulate(TASK, dp.MRI()).restored(lambda y, physics: y), "not images"),
        (lambda: dp.simulate(TASK, dp.MRI()).restored(lambda y, physics: y, range=(0, 1)), "leave out range"),
    ],
)
def test_impossible_scans_are_refused(make, words):
    with pytest.raises(DprimeError, match=words):
        make()


@pytest.mark.parametrize("resolution", ["lr", "measurement"])
@pytest.mark.parametrize("twins", [False, True])
def test_cases_that_are_imaged_a_few_at_a_time_are_those_of_one_measurement(resolution, twins):
    mri = dp.MRI(coils=64)  # so that 32 cases are imaged at a time
    objects = dp.simulate(TASK, mri).simulator.objects("test", 0, 100, twins=twins)
    whole = mri.image(objects.images, resolution, torch.Generator().manual_seed(1))
    found = mri.image_cases(objects, resolution, torch.Generator().manual_seed(1), 70)
    torch.testing.assert_close(found, whole[:, :70] if twins else whole[:70])
