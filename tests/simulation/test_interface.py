"""The Python interface on simulated images, against closed forms and against what a run computes."""

import math
import subprocess
import sys

import numpy as np
import pytest
import torch
from in_process import compute, first_images
from scipy.ndimage import gaussian_filter
from torch import nn

import dprime as dp
from dprime.errors import DprimeError
from dprime.io.result_tables import read_table
from dprime.simulation import kept
from dprime.simulation.images import simulated_once

WHITE = dp.PowerLaw(size=24, exponent=0, sd=1)
DISC = dp.Disc(diameter=3, contrast=0.5)  # 9 pixels, so the ideal d' in the noise above is 1.5
CLEAR = dp.ImagingSystem(blur_sd=0, sigma_p=0, sigma_g=0)
BLURRED = dp.ImagingSystem(blur_sd=1, sigma_p=0, sigma_g=0.5)
FEW = {"training_images": 500, "validation_images": 100, "test_images": 100}


def dprimes(result):
    return {(row["images"], row["observer"]): row["dprime"] for row in result.detection}


def test_observers_reach_the_closed_form_and_a_restorer_that_adds_noise_is_worse(tmp_path):
    lr = dp.simulate(dp.Task(WHITE, DISC), CLEAR, test_images=10_000)
    speckled = lr.restored(lambda images: images + math.sqrt(2) * torch.sin(1000 * images))  # of variance 1
    result = dp.evaluate({"lr": lr, "same": lr.restored(nn.Identity()), "speckled": speckled}, observers=["npw", "rho"])
    found = dprimes(result)
    assert found["lr", "npw"] == pytest.approx(1.5, abs=0.07) and found["lr", "rho"] == pytest.approx(1.5, abs=0.1)
    assert found["speckled", "npw"] == pytest.approx(1.5 / math.sqrt(2), abs=0.07)
    verdicts = {row["first"]: row["verdict"] for row in result.comparisons if row["observer"] == "npw"}
    assert verdicts == {"same": "equivalent", "speckled": "worse"}
    assert "a disc of diameter 3 pixels" in result.methods and "10,000 test images" in result.methods
    assert len(result.plot(tmp_path / "plot.png").axes) == 2 and (tmp_path / "plot.png").stat().st_size


def test_the_library_gives_a_runs_images_and_results_and_opens_its_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    task = {"kind": "detection", "background": {"kind": "power_law", "size": 32}}
    task |= {"signal": {"kind": "disc", "diameter": 5, "contrast": 6}, "degradation": {"sigma_g": 2}}
    design = {"task": "disc", "images": ["lr", "wiener"], "observers": ["lg_cho", "rho"]}
    settings = {"preset": "smoke", "seed": 3, "studies": ["mine"], "linear_training": {"twins": 500}}
    plan = compute(settings | {"tasks": {"disc": task}, "designs": {"mine": design}})
    rows = read_table(plan.folder(plan.studies["mine"].tables), "detection")

    sizes = {"training_images": 1000, "validation_images": 250, "test_images": 1000}
    system = dp.ImagingSystem(blur_sd=1.5, sigma_p=0.013, sigma_g=2)
    lr = dp.simulate(dp.Task(dp.PowerLaw(size=32), dp.Disc(diameter=5, contrast=6)), system, seed=3, **sizes)
    wiener = dp.load_restorer(plan.weights_of("mine", "wiener").removesuffix("/weights.pt"))
    result = dp.evaluate({"lr": lr, "wiener": lr.restored(wiener)}, observers=["lg_cho", "rho", "ideal"], size=16)
    for column in ("auc", "auc_low"):
        assert [row[column] for row in result.detection] == pytest.approx(
            [float(row[column]) for row in rows], abs=1e-8
        )
    stored = dp.open_store(plan.images_of("mine", "lr"))
    assert torch.equal(first_images(stored), first_images(lr.crop(16)))
    assert torch.allclose(first_images(lr.restored(dp.Wiener())), first_images(lr.restored(wiener)), atol=1e-4)


@pytest.mark.parametrize(
    "background",
    [
        dp.ClusteredLumpy(size=32, clusters=10),
        dp.PowerLaw(size=32),
        dp.BreastSlices(size=32, height=160, width=80, pixel=1.2, voxel=1.5, slices=2),
        dp.PythonBackground(size=32, source=lambda count, size, random: random.normal(9, 1, (count, size, size))),
    ],
    ids=lambda each: each.kind,
)
def test_any_background_goes_with_any_signal(background):
    dot = dp.PythonSignal(source=lambda images, labels, random: images + labels[:, None, None])
    for signal in (DISC, dp.Gaussian(diameter=4), dp.RayleighSignal(), dp.CalcificationSignal(), dot):
        images = dp.simulate(dp.Task(background, signal), CLEAR)
        absent, present = next(images.twins())
        assert absent.shape == (250, 32, 32) and absent.std(0).min() > 0
        if signal.kind != "calcifications":  # which multiply the background
            expected = signal.insert(torch.zeros(2, 32, 32), torch.arange(2), torch.Generator()).diff(dim=0)
            assert torch.allclose(present - absent, expected, atol=1e-4)
        assert (present != absent).any()


class Fourier:
    """It measures the lowest frequencies alone, so every pixel of an object reaches every pixel of its image."""

    def __init__(self, band):
        self.band = band

    def measure(self, objects, random):
        kept = np.abs(np.fft.fftfreq(objects.shape[-1])) <= self.band
        return np.fft.fft2(objects) * kept

    def reconstruct(self, measurement):
        return np.fft.ifft2(measurement).real


@pytest.mark.parametrize("split", ["train", "test"])
def test_a_system_that_reaches_everywhere_is_never_given_a_window(split):
    task, system = dp.Task(dp.PowerLaw(size=48), DISC), Fourier(0.1)
    objects = first_images(dp.simulate(task, CLEAR), split).numpy()
    images = dp.simulate(task, dp.PythonSystem(source=Fourier, options={"band": 0.1})).crop(8)
    expected = system.reconstruct(system.measure(objects, None))[:, 20:28, 20:28]
    np.testing.assert_allclose(first_images(images, split), expected, atol=1e-3)


def test_a_users_system_gives_twins_one_draw_and_gets_whole_objects():
    shapes = []

    def camera(objects, random):
        shapes.append(objects.shape[1:])
        return gaussian_filter(objects, (0, 1, 1), truncate=3) + random.normal(size=objects.shape)

    images = dp.simulate(dp.Task(dp.PowerLaw(size=48), DISC), dp.PythonSystem(source=camera, radius=3)).crop(10)
    absent, present = next(images.twins())
    assert shapes == [(48, 48)] * 2 and (present - absent).std(0).max() < 1e-4
    assert (present - absent)[0].sum() == pytest.approx(4.5, abs=0.01)
    with pytest.raises(DprimeError, match=r"must give real images of \(250, 24, 24\)"):
        first_images(dp.simulate(dp.Task(WHITE, DISC), dp.PythonSystem(source=lambda objects, _: objects[:, ::2])))


@pytest.mark.parametrize(
    "observer",
    [dp.RegularisedHotelling(), dp.GaborCHO(internal_noise=1), dp.NPWE(), dp.ResNet(filters=4, training={"steps": 5})],
    ids=lambda each: each.kind,
)
def test_a_saved_observer_gives_the_same_scores(observer, tmp_path):
    images = dp.simulate(dp.Task(WHITE, DISC), BLURRED, **FEW)
    with pytest.raises(DprimeError, match="has not been fitted"):
        observer.score(images)
    observer.fit(images).save(tmp_path / "saved")
    scores, again = observer.score(images), dp.load_observer(tmp_path / "saved").score(images)
    assert scores.table().equals(again.table()) and scores.score.std() > 0


def test_a_search_finds_a_disc_anywhere_and_only_with_observers_that_search(tmp_path):
    task = dp.Task(dp.PowerLaw(size=48, exponent=0, sd=1), dp.Disc(diameter=3, contrast=2), anywhere=True, margin=4)
    hr = dp.simulate(task, CLEAR, resolution="hr", **FEW)
    batch = next(hr.batches())
    rows, columns = batch.locations[batch.labels == 1].T
    assert batch.images[batch.labels == 1][range(50), rows, columns].mean() == pytest.approx(130, abs=0.5)
    dp.Prewhitening().fit(hr).save(tmp_path)
    assert dp.load_observer(tmp_path).score(hr).of_class(1).located.mean() > 0.9
    result = dp.evaluate({"hr": hr, "lr": dp.simulate(task, BLURRED.replace(sigma_g=2), **FEW)}, observers=["ideal"])
    assert result.comparisons[0]["verdict"] == "worse"
    with pytest.raises(DprimeError, match="in a known place"):
        dp.evaluate({"hr": hr}, observers=[dp.NPW()])
    with pytest.raises(DprimeError, match="signal may be anywhere"):
        dp.evaluate({"hr": dp.simulate(dp.Task(WHITE, DISC), CLEAR)}, observers=[dp.Prewhitening()])


@pytest.mark.parametrize("make", [lambda: dp.SRCNN(filters=8), lambda: nn.Conv2d(1, 1, 5, padding="same")])
def test_a_restorer_is_trained_toward_hr(make):
    task = dp.Task(dp.PowerLaw(size=32, mean=0, sd=4), DISC)
    system = dp.ImagingSystem(blur_sd=0, sigma_p=0, sigma_g=0.1, noise_gain=20)
    hr, lr = (dp.simulate(task, system, resolution=each) for each in ("hr", "lr"))
    network = dp.train_restorer(make(), lr, images=250, steps=150, learning_rate=0.02, patch=16)
    before, after = (dp.mse(first_images(each), first_images(hr)).mean() for each in (lr, lr.restored(network)))
    assert after < 0.4 * before


def test_detectability_is_the_closed_forms(generator):
    noise = torch.randn(2, 20_000, 1, 2, 2, generator=generator) * torch.tensor([[1.0, 2], [1, 1]])
    signal, channels = torch.tensor([[1.0, 4], [9, 0]]), torch.tensor([[[1.0, 1], [0, 0]], [[1, -1], [0, 0]]])
    assert dp.detectability(noise[0], noise[1] + signal, channels) == pytest.approx(math.hypot(1, 2), rel=0.02)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: dp.Disc(diameter=-1), "'diameter' cannot be -1"),
        (lambda: dp.ImagingSystem(blur=1), "nearest valid one is 'blur_sd'"),
        (lambda: dp.Task(DISC, WHITE), "a background and then a signal"),
        (lambda: dp.simulate(dp.Task(WHITE, DISC), CLEAR, test_images=1), "'test_images' cannot be 1"),
        (lambda: dp.simulate(dp.Task(WHITE, DISC), CLEAR).restored(lambda x: x.clamp_max(128)), "clipped"),
        (lambda: dp.simulate(dp.Task(WHITE, DISC), CLEAR).restored("net.pt"), "torch.nn.Module or a function"),
        (lambda: dp.evaluate({"lr": dp.simulate(dp.Task(WHITE, DISC), CLEAR)}, observers=["lg"]), "'lg_cho'"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(DprimeError, match=message):
        call()


def test_settings_and_files_need_no_torch():
    program = """
import sys, numpy, dprime
from dprime.workflow.config.load import load_config
from dprime.workflow.plan import Plan
Plan(load_config({"device": "cpu"}))
assert "pandas" not in sys.modules
dprime.evaluate(*numpy.random.default_rng(0).normal(size=(2, 100, 8, 8)), disc=3)
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("room", [2**30, 2_000_000, 0])
def test_versions_share_their_lr_images_which_no_model_can_spoil(room, monkeypatch):
    monkeypatch.setattr(kept, "MOST_BYTES", room)
    lr = dp.simulate(dp.Task(WHITE, DISC), BLURRED, test_images=2000)
    alone = {"mine": lr.restored(torch.clone), "lr": lr}
    expected = [batch.images for batch in lr.batches("test")]
    measure, calls = lr.simulator.measure, []
    monkeypatch.setattr(lr.simulator, "measure", lambda *given, **named: calls.append(1) or measure(*given, **named))
    shared = simulated_once(alone)
    for _ in range(2):
        for batch, images in zip(shared["lr"].batches("test"), expected, strict=True):
            assert torch.equal(batch.images, images)
            batch.images.zero_()
    restored = [batch.images for batch in shared["mine"].batches("test")]
    assert len(calls) == {2**30: 4, 2_000_000: 10, 0: 12}[room]  # four chunks, of 1.15 MB each
    assert all(map(torch.equal, restored, (batch.images for batch in alone["mine"].batches("test"))))
