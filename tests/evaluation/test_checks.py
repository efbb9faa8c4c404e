"""Images that are not what the call says they are: each must give the right number, a note, or a refusal."""

import nibabel
import numpy as np
import pytest
import torch
from PIL import Image
from scipy import ndimage, stats
from typer.testing import CliRunner

from dprime import evaluate, open_stack
from dprime.cli.app import app
from dprime.errors import DprimeError
from dprime.statistics.neighbours import measure_neighbours

PLACE = {"centres": [(9, 21)], "size": 16, "disc": 5}


def disc(row, column, side=32):
    return np.clip(3 - np.hypot(*(np.indices((side, side)) - np.reshape([row, column], (2, 1, 1)))), 0, 1)


def sets(cases=40, seed=0, contrast=0.6):
    noise = np.random.default_rng(seed).normal(size=(2, cases, 32, 32))
    return noise[0], noise[1] + contrast * disc(9, 21)


def versions(first, second):
    return [{"first": a, "second": b} for a, b in zip(first, second, strict=True)]


def mann_whitney(absent, present):
    return stats.mannwhitneyu(present, absent).statistic / len(absent) / len(present)


def test_sound_images_get_no_note_and_no_refusal():
    for seed in range(15):
        clean = sets(seed=seed)
        blurred = [ndimage.gaussian_filter(each, (0, 1, 1)) for each in clean]
        result = evaluate(*versions(clean, blurred), **PLACE, observers="npw", paired=True)
        assert result.notes == []
    assert result.signal == "a bright disc of diameter 5 pixels, about row 9, column 21, in a region of 16 x 16 pixels"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda images: images[::-1], r"in reverse order.*\[::-1\]"),
        (lambda images: images[sorted(range(40), key=str)], "in another order.*image 2 .* image 10"),
        (lambda images: np.roll(images, 1, 0), "in another order"),
        (lambda images: images[[*range(30), 31, 30, *range(32, 40)]], "image 30 .* image 31"),
        (lambda images: images[:, ::-1], "upside down"),
        (lambda images: images.swapaxes(1, 2), "transposed"),
        (lambda images: np.rot90(images, 1, (1, 2)), "turned anticlockwise"),
        (lambda images: np.random.default_rng(int(abs(images.sum()))).normal(size=images.shape), "separate scans"),
    ],
)
def test_pairs_that_do_not_match_are_refused(change, message):
    restored = [change(ndimage.gaussian_filter(each, (0, 0.8, 0.8))) for each in sets()]
    with pytest.raises(DprimeError, match=f"The pairs do not match.*{message}"):
        evaluate(*versions(sets(), restored), **PLACE, paired=True)


def test_pairs_that_share_only_their_anatomy_match():
    anatomy = 15 * ndimage.gaussian_filter(np.array(sets(seed=9, contrast=0)), (0, 1, 4, 4))
    result = evaluate(*versions(anatomy + sets(seed=1), anatomy + 2 * np.array(sets(seed=2))), **PLACE, paired=True)
    assert result.comparisons[0]["paired"]


def test_an_unpaired_version_that_is_upside_down_is_not_called_worse():
    with pytest.raises(DprimeError, match=r"second: The classes differ at row 22, column 21.*upside down"):
        evaluate(*versions(sets(), [each[:, ::-1] for each in sets(seed=1)]), **PLACE)


def test_a_wrong_place_or_sign_is_pointed_out():
    swapped = evaluate(*sets(), **PLACE | {"centres": [(21, 9)]}, observers="npw").notes
    assert "differ at row 9, column 21" in swapped[0] and "row,column" in swapped[0] and "at chance" in swapped[1]
    assert "negative --contrast" in evaluate(*sets(contrast=-0.6), **PLACE, observers="npw").notes[0]
    absent, present = sets()
    (note,) = evaluate(absent, present - 0.6 * disc(25, 6), **PLACE, observers="npw").notes
    assert "also differ away from the signal, most at row 25, column 6, where the present images are darker" in note


@pytest.mark.parametrize("options", [{"disc": 8}, {}, {"disc": 8, "size": 8}, {"disc": 5, "size": 16}])
@pytest.mark.parametrize("level", [0.3, -0.3])
def test_a_difference_of_level_is_not_detection(options, level):
    absent, present = sets(200, contrast=0)
    result = evaluate(absent, present + level, **options, observers=["npw", "lg_cho"])
    assert [row["auc"] for row in result.detection] == pytest.approx([0.5, 0.5], abs=0.08)
    assert "away from the signal too" in result.notes[0] and "own surround" in result.methods


def test_a_signal_is_still_found_over_a_difference_of_level():
    absent, present = sets(400, contrast=0.4)
    (row,) = evaluate(absent, present + 0.5, **PLACE, observers="npw").detection
    assert row["dprime"] == pytest.approx(0.4 * np.linalg.norm(disc(9, 21)), abs=0.25)


def test_each_image_may_have_its_own_place_and_pooled_centres_must_all_hold_the_signal(tmp_path):
    centres = np.array([(8, 8), (8, 24), (24, 8), (24, 24)])
    places = centres[np.random.default_rng(0).integers(4, size=40)]
    signals = np.array([disc(*place) for place in places])
    absent, present = np.array(sets(contrast=0)) + [[[[0]]], [[[0.8]]]] * signals
    with pytest.raises(DprimeError, match="at only one of the 4 centres"):
        evaluate(absent, present, disc=5, size=16, centres=centres)
    rows = ["0,,"] * 40 + [f"1,{x},{y}" for y, x in places]
    (tmp_path / "places.csv").write_text("\n".join(["label,x,y", *rows]))
    expected = mann_whitney(*((each * signals).sum((1, 2)) for each in (absent, present)))
    for given in ({"places": places}, {"cases": tmp_path / "places.csv"}):
        result = evaluate(absent, present, disc=5, size=16, observers="npw", **given)
        assert result.detection[0]["auc"] == pytest.approx(expected) and "own place" in result.signal


def test_a_phantoms_body_is_not_taken_for_the_signal():
    body = 1000.0 * (np.hypot(*np.mgrid[-32:32, -32:32]) < 28)
    absent, present = body + np.random.default_rng(0).normal(size=(2, 20, 64, 64))
    insert = 0.6 * disc(20, 30, 64)
    with pytest.raises(DprimeError, match="such as a phantom's body"):
        evaluate(absent, present + insert, signal=body + insert)
    result = evaluate(absent, present + insert, signal=body + insert, centres=[(20, 30)], size=16, observers="npw")
    assert result.detection[0]["auc"] > 0.9


@pytest.mark.parametrize("suffix", [".nii.gz", ".npy"])
def test_a_volume_with_the_lesion_in_one_slice_is_one_case(tmp_path, suffix):
    cubes = np.array(sets(200, contrast=0)).reshape(2, 40, 5, 32, 32)
    cubes[1, :, 2] += 0.6 * disc(9, 21)
    for label, number in np.ndindex(2, 40):
        (path := tmp_path / f"{label}/case{number}{suffix}").parent.mkdir(exist_ok=True)
        cube = cubes[label, number]
        np.save(path, cube) if suffix == ".npy" else nibabel.save(nibabel.Nifti1Image(cube.T, np.eye(4)), path)
    with pytest.raises(DprimeError, match="--slices middle"):
        evaluate(tmp_path / "0", tmp_path / "1", **PLACE)
    row = evaluate(f"{tmp_path}/0[middle]", f"{tmp_path}/1[2]", observers="npw", **PLACE).detection[0]
    assert (row["n_present"], row["auc"]) == (
        40,
        pytest.approx(mann_whitney(*(cubes[:, :, 2] * disc(9, 21)).sum((2, 3)))),
    )
    whole = evaluate(*(open_stack(tmp_path / label, slices="all") for label in "01"), **PLACE)
    assert len({*whole.scores["images"]["case"]}) == 80


def test_images_that_were_never_filled_are_refused():
    absent, present = sets()
    present[37:] = 0
    with pytest.raises(DprimeError, match=r"image 37 \(from 0\) is all 0"):
        evaluate(absent, present, **PLACE)


def overlapping(random, planes, cases=40):
    """Two classes of slices that are each the mean of so many neighbouring planes of white noise."""
    white = random.normal(size=(2, cases + planes - 1, 16, 16))
    return np.lib.stride_tricks.sliding_window_view(white, planes, 1).sum(-1) / planes**0.5


@pytest.mark.parametrize("planes", [1, 2, 4])
def test_the_correlation_of_overlapping_slices_is_measured(planes):
    found = measure_neighbours(overlapping(np.random.default_rng(0), planes, 100)[0], np.arange(100))
    assert found.distance == planes - 1 and found.inflation == pytest.approx(planes, rel=0.06)


def test_intervals_cover_on_overlapping_slices():
    random, signal = np.random.default_rng(0), 0.25 * disc(8, 8, 16)
    truth, covered = stats.norm.cdf(np.linalg.norm(signal) / 2**0.5), 0
    for _ in range(150):
        absent, present = overlapping(random, 4)
        (row,) = evaluate(absent, present + signal, disc=5, observers="npw").detection
        covered += row["auc_low"] < truth < row["auc_high"]
    assert covered >= 136  # 142 are expected, with an SD of 2.7. Taken as independent, they give about 105


def test_an_observer_learns_nothing_from_its_test_slices_neighbours():
    random = np.random.default_rng(0)
    aucs = [evaluate(*overlapping(random, 4), observers="npw").detection[0]["auc"] for _ in range(20)]
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.1)


def test_npwe_sees_one_scan_alike_at_any_pixel_size():
    coarse = ndimage.gaussian_filter(np.array(sets(400, contrast=0.5)), (0, 0, 0.8, 0.8), mode="wrap")
    fine = ndimage.zoom(coarse, (1, 1, 2, 2), order=1, grid_mode=True, mode="grid-wrap")
    first = evaluate(*coarse, **PLACE, pixel=0.5, observers="npwe").detection[0]["dprime"]
    second = evaluate(*fine, centres=[(18.5, 42.5)], size=32, disc=10, pixel=0.25, observers="npwe").detection[0]
    assert second["dprime"] == pytest.approx(first, rel=0.03)
    # The same filter as on a display with that many pixels in a degree.
    stated = evaluate(*coarse, **PLACE, observers="npwe {pixels_per_degree: 17.5}").detection[0]["dprime"]
    assert stated == pytest.approx(first)
    assert (
        evaluate(*versions(coarse, coarse), **PLACE, pixel={"second": 0.5}, observers="npwe").comparisons[0]["z"] == 0
    )


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float64])
def test_any_tensor_and_any_module_will_do(dtype):
    tensors = [torch.tensor(each, dtype=dtype, requires_grad=True) for each in sets()]
    module = torch.nn.Sequential(torch.nn.Dropout(), torch.nn.Conv2d(1, 1, 32, dtype=torch.float64), torch.nn.Flatten())
    module[1].weight.data[:] = torch.from_numpy(disc(9, 21))
    expected = mann_whitney(*((each.detach().double().numpy() * disc(9, 21)).sum((1, 2)) for each in tensors))
    result = evaluate(*tensors, signal=torch.tensor(disc(9, 21), dtype=torch.float64), observers=["npw", module])
    assert [row["auc"] for row in result.detection] == pytest.approx([expected] * 2) and module.training


def test_the_plot_outlines_the_region_and_the_signal_where_they_are(tmp_path, monkeypatch):
    whole, _, region = (axes for axes in evaluate(*sets(), **PLACE).plot().axes if axes.images)
    assert whole.patches[0].get_bbox().bounds == (12.5, 0.5, 16, 16)
    for axes in (whole, region):
        outline = axes.collections[0].get_paths()[0].vertices
        assert np.hypot(*(outline - (21, 9)).T) == pytest.approx(2.5, abs=0.1)
    monkeypatch.chdir(tmp_path)
    np.save("a.npy", np.concatenate(sets()))
    command = "evaluate --absent a.npy[:40] --present a.npy[40:] --centre 9,21 --size 16 --disc 5 --plot a.png"
    assert "Signal: a bright disc" in CliRunner().invoke(app, command).stdout and Image.open("a.png").entropy() > 1
