"""Doses, inserts from a truth image, lengths in mm, inserted signals, and models on a user's images."""

import json
import math

import numpy as np
import pandas as pd
import pytest
import torch
from in_process import compute
from typer.testing import CliRunner

import dprime as dp
from dprime.cli.app import app
from dprime.errors import DprimeError
from dprime.restorers.user_restorers import PythonRestorer

Y, X = np.indices((48, 64))
INSERTS = [(15, 16, 5, 0.5), (30, 44, 9, -0.28)]  # row, column, diameter, contrast
BODY = 100.0 * (np.hypot((Y - 24) / 23, (X - 32) / 31) < 1)
TRUTH = BODY + sum(c * (np.hypot(Y - y, X - x) <= d / 2) for y, x, d, c in INSERTS)


def scans(variance, dose, seed, cases=300):
    noise = np.random.default_rng([seed, dose]).normal(size=(2, cases, 48, 64)) * math.sqrt(variance * 100 / dose)
    return (np.stack([BODY, TRUTH])[:, None] + noise).astype(np.float32)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scans")
    np.save(folder / "truth.npy", TRUTH)
    for seed, (name, variance) in enumerate((("fbp", 1), ("mine", 0.6))):
        for dose in (25, 100):
            for label, images in enumerate(scans(variance, dose, seed)):
                np.save(folder / f"{name}{dose}_{label}.npy", images[:, None])
    return folder


def test_one_command_finds_the_inserts_and_the_saving(files, monkeypatch):
    monkeypatch.chdir(files)
    versions = [
        f"--name {name} --dose {dose} --absent {name}{dose}_0.npy --present {name}{dose}_1.npy"
        for name in ("fbp", "mine")
        for dose in (25, 100)
    ]
    command = f"evaluate --truth truth.npy --pixel 0.5 --plot d.png --json {' '.join(versions)}"
    rows = json.loads(CliRunner().invoke(app, command, catch_exceptions=False).stdout)
    assert len(rows) == 16 and [*dict.fromkeys(row["region"] for row in rows)] == ["2.58mm", "4.68mm"]
    for row in rows:
        assert "differ away" not in row["note"]
        if row["images"] == "mine":
            assert row["comparison"]["dose"] == row["dose"] and row["comparison"]["region"] == row["region"]
            assert row["dose_saving_low"] < row["dose_saving"] < row["dose_saving_high"]
            assert row["pooled_dose_saving_low"] < 0.4 < row["pooled_dose_saving_high"] < 0.6
        else:
            assert "dose_saving" not in row and "comparison" not in row


def test_the_same_as_a_study_with_a_model(files, monkeypatch):
    monkeypatch.chdir(files)
    versions = {
        f"{name}{dose}": {"name": name, "dose": dose, "absent": f"{name}{dose}_0.npy", "present": f"{name}{dose}_1.npy"}
        for name in ("fbp", "mine")
        for dose in (25, 100)
    }
    settings = {
        "studies": ["scans"],
        "restorers": {"gaussian": {"sd": 0.5}},
        "tasks": {"scans": {"kind": "images", "truth": "truth.npy", "versions": versions}},
        "designs": {"scans": {"task": "scans", "images": ["fbp", "mine", "gaussian"], "observers": ["lg_cho"]}},
    }
    plan = compute(settings)
    folder = plan.folder(plan.studies["scans"].tables)
    pooled = pd.read_csv(f"{folder}/dose.csv").query("pooled").set_index("images")
    assert pooled.loc["mine", "dose_saving_low"] < 0.4 < pooled.loc["mine", "dose_saving_high"]
    assert abs(pooled.loc["gaussian", "dose_saving"]) < 0.03  # a CHO undoes a linear filter
    assert pd.read_csv(f"{folder}/comparisons.csv").groupby("first")["paired"].all().to_dict() == {
        "gaussian": True,
        "mine": False,
    }


def test_lengths_in_mm_give_what_pixels_give():
    images, places = scans(1, 100, 0, 40), np.tile([15.0, 16.0], (40, 1))
    in_pixels = dp.evaluate(*images, disc=5, size=16, centres=[(15, 16)], pixel=0.5).detection[0]
    for where in ({"centres": [(7.5, 8)]}, {"places": places / 2}):
        assert (
            dp.evaluate(*images, disc=2.5, size=8, unit="mm", pixel=0.5, **where).detection[0]["auc"]
            == in_pixels["auc"]
        )
    with pytest.raises(DprimeError, match="need the pixel size"):
        dp.evaluate(*images, disc=2.5, unit="mm")


@pytest.fixture(scope="module")
def lesion_free():
    """Tissue on the left, with noise of SD 1, and air without much on the right."""
    noise = np.random.default_rng(0).normal(size=(120, 48, 96))
    return np.where(np.arange(96) < 48, 100 + noise, 0.1 * noise).astype(np.float32)


def test_an_inserted_signal_lies_in_tissue_and_has_its_closed_form_dprime(lesion_free):
    result = dp.evaluate(lesion_free, disc=4, contrast=0.5, size=12, observers=["npw", "lg_cho"])
    window, _ = result.surveyed["images"]
    assert window.cuts > 3 and window.centres[:, 1].max() < 44
    for row in result.detection:
        assert row["dprime_low"] < np.linalg.norm(window.view.signal) < row["dprime_high"] < 1.2 * row["dprime_low"]
    assert any("cannot rank reconstructions" in note for note in result.notes) and "lesion-free" in result.methods


def test_a_mask_decides_where_and_images_without_room_are_left_out(lesion_free):
    mask = np.zeros(lesion_free.shape, bool)
    mask[20:, 20:28, 70:78] = True
    result = dp.evaluate(lesion_free, disc=4, contrast=0.05, size=12, mask=mask, cases=np.arange(120) // 2)
    centres = result.surveyed["images"][0].centres
    assert (np.abs(centres - (24, 74)) <= 2).all() and result.detection[0]["n_present"] == 100
    assert len(set(result.scores["images"]["case"])) == 50 and "20 of the 120" in " ".join(result.notes)


def test_a_table_of_lesion_free_cases_may_have_a_title(lesion_free, tmp_path):
    rows = "".join(f"P{number // 2},24,{12 + number % 9}\n" for number in range(120))
    (table := tmp_path / "cases.csv").write_text(f"Liver study\n\npatient,row,column\n{rows}")
    result = dp.evaluate(lesion_free, disc=4, contrast=0.5, size=12, cases=table, observers="npw")
    assert len(set(result.scores["images"]["case"])) == 60
    assert set(result.surveyed["images"][0].centres[:, 1]) == set(range(12, 21))


def test_the_signal_goes_through_the_model(lesion_free):
    def erasing(images):
        return images.clamp(None, 100.1) + 0.1 * torch.sin(1000 * images)  # it cuts off whatever is bright

    result = dp.evaluate(lesion_free, disc=2, contrast=0.8, size=12, model={"same": torch.clone, "erasing": erasing})
    rows = {row["first"]: row for row in result.comparisons if row["recommended"]}
    assert (rows["same"]["difference"], rows["erasing"]["verdict"]) == (0, "worse") and rows["same"]["paired"]


def test_a_model_that_doubles_the_pixels_is_read_at_the_same_places(lesion_free):
    doubled = PythonRestorer(source=torch.nn.Upsample(scale_factor=2), scale=2)
    before, after = dp.evaluate(
        lesion_free[:40], disc=4, contrast=0.5, size=12, observers="npw", model=doubled
    ).detection
    assert after["dprime"] == pytest.approx(before["dprime"], rel=0.05)


def test_squares_of_a_users_background_can_be_kept_to_tissue(lesion_free, tmp_path):
    np.save(tmp_path / "scans.npy", lesion_free[:, None])
    task = dp.Task(dp.ImageBackground(images=tmp_path / "scans.npy", size=24), dp.Disc(diameter=3))
    assert "50% of the cases" in task.background.caveats()[0]
    images = dp.simulate(task, dp.MRI(), resolution="hr")
    assert images.count("test") == 2 * 48 * 4
    assert all(next(images.batches(split)).images[:, 12, 12].min() > 90 for split in ("train", "test"))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda a: dp.evaluate(a, disc=4), "a disc and its contrast"),
        (lambda a: dp.evaluate({"fbp": a, "mine": a}, disc=4, contrast=1), "the smoother would win"),
        (lambda a: dp.evaluate(a, disc=4, contrast=1, mask=np.zeros((1, 48, 96))), "no room"),
        (lambda a: dp.evaluate(a, disc=4, contrast=1, mask=np.ones((2, 48, 96))), "must hold 1 or 120"),
        (lambda a: dp.evaluate(a, a + 1, truth=a[:1]), "noise-free"),
        (lambda a: dp.evaluate({("fbp", 25): a, "mine": a}, disc=4, contrast=1), "every version or for none"),
        (lambda a: dp.evaluate({("fbp", 0): a}, disc=4, contrast=1), "above 0"),
        (lambda a: dp.evaluate(a, disc=4, contrast=1, model="gaussian"), "its sd"),
        (lambda a: dp.evaluate(a, disc=4, contrast=1, model=lambda y, physics: y), "only simulated"),
    ],
)
def test_what_cannot_be_judged_is_refused(lesion_free, call, words):
    with pytest.raises(DprimeError, match=words):
        call(lesion_free)
