import numpy as np
import pytest
import torch
from scipy import ndimage

from dprime import BreastPhantom, Tomosynthesis
from dprime.objects import breast_phantom as phantom
from dprime.systems.volume import FAT, GLAND, SKIN, Volume

CPU = torch.device("cpu")
GAIN = 700 / 680  # the magnification at a depth of 20 mm
SCANNER = Tomosynthesis(height=240, width=160, pixel=0.2)


@pytest.fixture(scope="module")
def ball():
    """A sphere of 6 mm, at a depth of 20 mm, and in the slice there at row 150 and column 100."""
    z, y, x = torch.meshgrid(*((torch.arange(n) + 0.5) * 0.1 for n in (240, 240, 240)), indexing="ij")
    distance = ((z - 20) ** 2 + (y - 12 - 6.1 / GAIN) ** 2 + (x - 20.1 / GAIN) ** 2).sqrt()
    return Volume(((3 - distance) / 0.1 + 0.5).clamp(0, 1), distance < 3, (0.1, 0.1, 0.1))


def test_a_slab_casts_its_slanted_thickness():
    integrals = SCANNER.project(Volume(torch.full((20, 100, 50), 0.05), torch.ones(0), (2.0, 1.0, 1.0)))
    assert integrals[7, 120, 0] == pytest.approx(2.0, rel=1e-4)
    assert integrals[[0, 14], 120, 0].tolist() == pytest.approx([2 / np.cos(np.radians(7.5))] * 2, rel=1e-4)


def test_a_ball_is_cast_where_the_geometry_says(ball):
    for view, source in ((0, -700 * np.tan(np.radians(7.5))), (7, 0.0)):
        row, column = ndimage.center_of_mass(SCANNER.project(ball)[view].numpy())
        assert (row + 0.5 - 120) * 0.2 == pytest.approx(source + (6.1 / GAIN - source) * GAIN, abs=0.01)
        assert (column + 0.5) * 0.2 == pytest.approx(20.1, abs=0.01)


def test_an_added_lesion_is_the_same_as_one_put_into_the_volume(ball):
    through_volume = SCANNER.reconstruct(SCANNER.project(ball), 20.0)
    (stamp,) = SCANNER.sphere(torch.tensor([[20.0, 150, 100]]), 6)
    rows, columns = (size // 2 for size in stamp.shape)
    window = through_volume[150 - rows : 151 + rows, 100 - columns : 101 + columns]
    assert (window - stamp).norm() < 0.03 * stamp.norm()
    assert through_volume.sum() == pytest.approx(np.pi * 6**3 / 6 * GAIN**2 / 0.2**2, rel=0.01)


def test_a_ball_is_sharpest_in_its_own_slice(ball):
    projections = SCANNER.project(ball)
    edges = [SCANNER.reconstruct(projections, depth).diff(dim=0).abs().max() for depth in (8.0, 14.0, 20.0, 26.0, 32.0)]
    assert np.argmax(edges) == 2


def test_noise_follows_the_counts(generator):
    counts = 1e6 * 0.2**2 * np.exp(-3)
    assert SCANNER.expose(torch.full((15, 240, 160), 3.0), generator).std() == pytest.approx(
        np.sqrt(counts + 100) / counts, rel=0.01
    )


def test_the_phantom_has_its_volume_skin_and_tissues(generator):
    volume = BreastPhantom(voxel=0.5)(generator, CPU)
    tissue, millilitres = volume.attenuation[volume.inside], np.prod(volume.spacing) / 1000
    assert (volume.attenuation > SKIN / 2).sum() * millilitres == pytest.approx(450, rel=0.05)
    assert volume.thickness == pytest.approx(45) and volume.attenuation[0, 190, 40] == pytest.approx(SKIN)
    gland = (tissue - FAT) / (GLAND - FAT)
    assert gland.median() == pytest.approx(0.2, abs=0.1) and 0.02 < (gland > 0.79).float().mean() < 0.35
    assert gland.min() > 0.199 and gland.max() < 0.801


def test_weighing_only_near_seeds_gives_the_same_phantom(monkeypatch):
    def made():
        return BreastPhantom(voxel=1.0)(torch.Generator().manual_seed(0), CPU).attenuation

    fast = made()
    monkeypatch.setattr(phantom, "CANDIDATES", 400)
    assert ((fast - made()).abs() > 1e-3).float().mean() < 0.002
