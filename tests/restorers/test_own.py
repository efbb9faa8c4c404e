"""A user's model, by each route, against what it must give when wired up rightly."""

import io
import os
import re
import zipfile
from contextvars import ContextVar
from pathlib import Path

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from in_process import compute, first_images, version_of
from PIL import Image
from safetensors.torch import save_file
from torch import nn

from dprime import ImagingSystem, load_restorer, mse, restore
from dprime.core import devices
from dprime.core.plugins import load
from dprime.errors import DprimeError
from dprime.io.records import read_record, write_record
from dprime.io.result_tables import read_table
from dprime.restorers.classical import WienerFilter
from dprime.restorers.tiling import in_tiles
from dprime.workflow.chain import Chain
from dprime.workflow.conditions import conditions
from dprime.workflow.config.load import load_config
from dprime.workflow.jobs.inputs import open_version
from dprime.workflow.jobs.restorers import train_restorer
from dprime.workflow.plan import Plan

MODELS = '''
import threading
import torch
import torch.nn.functional as F
from torch import nn


def enlarge(images, scale=2):
    return F.interpolate(images, scale_factor=scale, mode="bicubic")


class Net(nn.Module):
    """RGB, 0 to 1, times 2."""

    def __init__(self, width=4):
        super().__init__()
        self.body = nn.Sequential(nn.Conv2d(3, width, 3, padding=1), nn.ReLU(), nn.Conv2d(width, 12, 3, padding=1))

    def forward(self, images):
        detail = self.body(images)
        detail = detail.view(len(detail), -1).view(detail.shape)
        return (enlarge(images) + 0.02 * F.pixel_shuffle(detail, 2)).clamp(0, 1)


class Sharpen(nn.Module):
    def __init__(self):
        super().__init__()
        self.gain = nn.Parameter(torch.zeros(()))

    def forward(self, images):
        return enlarge(images + self.gain * (images - F.avg_pool2d(F.pad(images, (1,) * 4, mode="replicate"), 3, 1)))


def by_its_own_mean(images):
    return enlarge(images) + 0.01 * images.mean((2, 3), keepdim=True)


def shifted(images):
    return enlarge(images).roll(1, -1)


def half_shifted(images):
    return (enlarge(images) + enlarge(images).roll(1, -2)) / 2


def transposed(images):
    return enlarge(images).mT


def in_bytes(images):
    return 255 * enlarge(images)


def cropped(images):
    return enlarge(images)[..., 1:-1, 1:-1]


class Normalised(nn.Sequential):
    def __init__(self, dropout=0.0):
        super().__init__(nn.Conv2d(1, 4, 3, padding=1), nn.BatchNorm2d(4), nn.Dropout(dropout), nn.Conv2d(4, 1, 1))

    def forward(self, images):
        return images + 0.01 * super().forward(images)


in_training, seen = Normalised(), []


def by_its_batch(images):
    return in_training(images)


def noisy(images):
    return images + 0.01 * torch.randn_like(images)


def drifting(images):
    seen.append(float(images.mean()))
    return images + 0.01 * sum(seen) / len(seen)


def small_batches_only(images):
    if len(images) > 3:
        raise torch.OutOfMemoryError("CUDA out of memory")
    return images.clone()


def never_fits(images):
    raise torch.OutOfMemoryError("CUDA out of memory")


def watched(images):
    seen.append((threading.current_thread().name, torch.get_float32_matmul_precision(), images))
    torch.set_float32_matmul_precision("high")
    return images


def erase(images):
    """Paints the middle over with what lies beside it."""
    painted = images.clone()
    painted[..., 22:42, 22:42] = images[..., 22:42, 20:21]
    return painted


def denoise(images):
    return F.avg_pool2d(images, 3, 1, 1, count_include_pad=False).numpy()
'''
RGB = {"scale": 2, "channels": 3, "range": [0, 1]}
NET = {"kind": "python", "source": "models.py:Net", "weights": "net.pt", **RGB}


@pytest.fixture
def net(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models.py").write_text(MODELS)
    network = load("models.py:Net")().eval()
    torch.save(network.state_dict(), "net.pt")
    return network


def settings(restorer, **degradation):
    return {
        "preset": "smoke",
        "studies": ["mine"],
        "background": {"size": 64, "clusters": 40},
        "tasks": {"rayleigh": {"degradation": {"downsampling": 2, "blur_sd": 0.5} | degradation}},
        "restorers": {"mine": restorer},
        "designs": {"mine": {"task": "rayleigh", "images": ["mine", "lr"], "observers": ["cho"]}},
    }


@pytest.fixture
def prepared(net, tmp_path_factory):
    def prepare(restorer, **degradation):
        chain = Chain(conditions(load_config(settings(restorer, **degradation)), "mine")[0], 0)
        folder = tmp_path_factory.mktemp("restorer")
        train_restorer(folder, **chain.restorer.settings)
        return open_version({"train": 1000, "test": 1000}, **chain.version, restorer=folder), read_record(folder)

    return prepare


def by_hand(version, network):
    """The network on the native pixels of the very lr images that other versions have."""
    task, (low, high) = version.simulator, version.restorer.window
    native = task.system.native(task.objects("test", 0).images, task.noise("lr", 0, "test", 0, "cpu"))
    lr = first_images(version_of(task, "lr", 64))
    assert torch.allclose(F.interpolate(native[:, None], scale_factor=2, mode="bilinear")[:, 0], lr)
    with torch.no_grad():
        whole = network(((native - low) / (high - low))[:, None].repeat(1, 3, 1, 1)).mean(1) * (high - low) + low
    return whole[:, 24:40, 24:40]


def save_onnx(network, example, **options):
    torch.onnx.export(network, (example,), "net.onnx", dynamo=False, input_names=["x"], **options)


class ChannelsLast(nn.Module):
    def __init__(self, network):
        super().__init__()
        self.network = network

    def forward(self, images):
        return self.network(images.permute(0, 3, 1, 2).contiguous()).permute(0, 2, 3, 1)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("route", ["python", "safetensors", "checkpoint", "export", "onnx", "onnx, fixed", "tiles"])
def test_every_route_gives_the_networks_own_output_on_native_pixels(net, prepared, route):
    restorer, example = NET, torch.rand(3, 3, 20, 20)
    if route == "safetensors":
        save_file(net.state_dict(), "net.safetensors")
        restorer = NET | {"weights": "net.safetensors"}
    elif route == "checkpoint":
        torch.save({"epoch": 3, "state_dict": nn.DataParallel(net).state_dict()}, "net.pt")
    elif route == "export":  # of a fixed batch and size
        torch.export.save(torch.export.export(net, (example,)), "net.pt2")
        restorer = {"kind": "torch_export", "file": "net.pt2", **RGB}
    elif route == "onnx":
        save_onnx(net, example, dynamic_axes={"x": {0: "n", 2: "h", 3: "w"}})
        restorer = {"kind": "onnx", "file": "net.onnx", **RGB}
    elif route == "onnx, fixed":
        save_onnx(ChannelsLast(net), torch.rand(1, 40, 40, 3))
        restorer = {"kind": "onnx", "file": "net.onnx", "layout": "nhwc", **RGB}
    elif route == "tiles":
        restorer = NET | {"tile": 12, "overlap": 2}
    version, record = prepared(restorer)
    assert torch.allclose(first_images(version), by_hand(version, net), atol=2e-4)
    assert ("runs in tiles" in " ".join(record["notes"])) == (route in ("export", "tiles"))


def test_only_a_local_network_is_run_on_windows(prepared):
    assert prepared(NET)[0].restorer.span(16, 64) == 24  # two 3 x 3 layers look 4 pixels far
    version, _ = prepared(NET | {"source": "models.py:by_its_own_mean", "weights": None})
    assert version.restorer.span(16, 64) == prepared(function("erase", allow="shift"))[0].restorer.span(16, 64) == 64
    assert torch.allclose(first_images(version), by_hand(version, load("models.py:by_its_own_mean")), atol=2e-4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"source": "models.py:shifted"}, r"shifted by about \+0.0 rows and \+1.0 columns"),
        ({"source": "models.py:half_shifted"}, r"shifted by about \+0.5 rows and \+0.0 columns"),
        ({"source": "models.py:transposed"}, "flipped, transposed"),
        ({"source": "models.py:in_bytes"}, "other grey levels"),
        ({"source": "models.py:cropped"}, "neither crops nor pads"),
        ({"source": "models.py:enlarge", "options": {"scale": 4}}, "scale is set to 2.*a scale of 4"),
        ({"window": [0, 30]}, "clipped.*highest value, 30"),
        ({"range": None}, "clipped"),
        ({"channels": 2}, "real and imaginary parts"),
        ({"channels": 1}, r"fails on images of \(\d+, 1, 32, 32\).*to have 3 channels"),
        ({"options": {"width": 5}, "weights": "net.pt"}, "does not fit the network"),
        ({"options": {"depth": 5}}, "cannot be built from the options"),
        ({"source": "models.py:Missing"}, "defines no 'Missing'"),
    ],
)
def test_a_model_that_is_wired_up_wrongly_is_refused_by_name(prepared, change, message):
    with pytest.raises(DprimeError, match=message):
        prepared(NET | {"weights": None} | change)


def function(name, **more):
    return {"kind": "python", "source": f"models.py:{name}", "scale": 1} | more


@pytest.mark.parametrize(
    ("name", "message"),
    [("by_its_batch", "with the other images in its batch"), ("noisy", "from one call"), ("drifting", "with the")],
)
def test_a_model_whose_output_for_an_image_varies_is_refused(prepared, name, message):
    with pytest.raises(DprimeError, match=f"output for one image changes {message}"):
        prepared(function(name))


def test_a_network_is_judged_in_evaluation_mode_or_not_at_all(prepared):
    assert prepared(function("Normalised", options={"dropout": 0.5}))[1]["notes"]
    torch.export.save(torch.export.export(load("models.py:Normalised")(), (torch.rand(4, 1, 64, 64),)), "net.pt2")
    with pytest.raises(DprimeError, match=r"call \.eval\(\) before you export"):
        prepared({"kind": "torch_export", "file": "net.pt2", "scale": 1})


def test_a_batch_is_halved_until_it_fits(prepared):
    version, _ = prepared(function("small_batches_only"))
    assert torch.equal(first_images(version), first_images(version_of(version.simulator, "lr", 16)))
    with pytest.raises(DprimeError, match=r"out of memory even on images of \(1, 1, 64, 64\)"):
        prepared(function("never_fits"))


def test_a_model_is_called_from_one_thread_and_without_tf32(prepared, monkeypatch):
    version, _ = prepared(function("watched"))
    monkeypatch.setattr(devices, "_CORES", ContextVar("cores", default=4))
    assert len(list(version.batches("train"))) == 4
    assert {each[:2] for each in load("models.py:seen")} == {("MainThread", "highest")}


@pytest.mark.parametrize("more", [{"range": [0, 1]}, {"range": [-1, 1]}, {}])
def test_a_stated_noise_level_is_met_and_the_noise_is_always_shown(prepared, more):
    white = {"downsampling": 1, "blur_sd": 0, "sigma_p": 0, "sigma_g": 1, "noise_gain": 3}
    version, record = prepared(function("watched", noise_sd="25/255", **more), **white)
    seen = load("models.py:seen")
    for draw in range(2):
        version.finished(version.measured("test", 0, draw=draw)[0, :4], 64)
    assert (seen[-1][2] - seen[-2][2]).std() / 2**0.5 == pytest.approx(25 / 255, rel=0.03)
    if more:  # the background alone would be several times too wide
        assert ((seen[-1][2] < more["range"][0]) | (seen[-1][2] > 1)).float().mean() < 0.01
    assert torch.allclose(first_images(version), first_images(version_of(version.simulator, "lr", 16)), atol=1e-4)
    assert "has an SD of 0.098" in " ".join(record["notes"])
    _, record = prepared(function("watched", range=[0, 1], window=[0, 255]), **white)
    assert re.search(r"SD of 0\.01[12]\d? \((2\.9\d|3(\.0\d)?)/255\)", " ".join(record["notes"]))


def test_weights_that_we_train_load_into_the_users_class_and_format_1_still_opens(prepared, tmp_path_factory):
    training = {"images": 20, "validation_images": 4, "steps": 5, "patch": 24, "learning_rate": 0.01}
    sharpen = NET | {"source": "models.py:Sharpen", "weights": None}
    version, record = prepared(sharpen | {"training": training})
    file = tmp_path_factory.getbasetemp() / re.search(r"are in .*/(.*/weights\.pt)", record["notes"][-1])[1]
    (network := load("models.py:Sharpen")()).load_state_dict(torch.load(file))
    assert network.gain != 0 and torch.allclose(first_images(version), by_hand(version, network), atol=2e-4)

    torch.save(version.restorer.state_dict(), file)  # as format 1 has it
    write_record(
        file.parent, {"network": {key: value for key, value in record["network"].items() if key != "noise_sd"}}
    )
    old = version_of(version.simulator, "lr", 16, load_restorer(file.parent))
    assert torch.equal(first_images(old), first_images(version))
    assert prepared(sharpen | {"weights": str(file)})[0].restorer.model.function.gain == network.gain


def test_a_model_that_erases_the_signal_is_worse(net):
    own = settings(function("erase", allow="shift"), downsampling=1, sigma_g=0.1)
    own["designs"]["mine"]["observers"] = ["cho", "rho"]
    plan = compute(own)
    rows = read_table(plan.folder(plan.studies["mine"].tables), "comparisons")
    assert [(row["verdict"], row["learned"]) for row in rows] == [
        ("worse", "True"),
        ("worse", "False"),
    ]


def test_an_allowed_fault_is_noted(prepared):
    _, record = prepared({"kind": "python", "source": "models.py:shifted", "scale": 2, "allow": "shift"})
    assert [note for note in record["notes"] if "shifted" in note] == [
        "Its output is shifted by about +0.0 rows and +1.0 columns."
    ]


def test_a_scale_that_is_not_the_tasks_is_refused_before_any_job(net):
    with pytest.raises(DprimeError, match=r"'restorers.mine.scale' cannot be 4: the lr images are 2 times smaller"):
        Plan(load_config(settings(NET | {"scale": 4})))


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


def test_pickled_code_is_never_run(net, prepared):
    torch.save({"state_dict": net.state_dict(), "extra": Trap()}, "net.pt")
    with pytest.raises(DprimeError, match="more than tensors"):
        prepared(NET)
    torch.export.save(torch.export.export(net, (torch.rand(1, 3, 32, 32),)), "clean.pt2")
    torch.save(Trap(), payload := io.BytesIO())
    with zipfile.ZipFile("clean.pt2") as clean, zipfile.ZipFile("net.pt2", "w") as trapped:
        for name in clean.namelist():
            trapped.writestr(name, payload.getvalue() if "sample_inputs" in name else clean.read(name))
    with pytest.raises(DprimeError, match="cannot be loaded"):
        prepared({"kind": "torch_export", "file": "net.pt2", **RGB})
    assert not Path("sprung").exists()


def test_of_several_sets_of_weights_none_is_guessed(net, prepared):
    zeros = {name: 0 * value for name, value in net.state_dict().items()}
    torch.save({"params": zeros, "params_ema": net.state_dict()}, "net.pt")
    with pytest.raises(DprimeError, match=re.escape("['params', 'params_ema']. Set weights_key")):
        prepared(NET)
    version, _ = prepared(NET | {"weights_key": "params_ema"})
    assert torch.allclose(first_images(version), by_hand(version, net), atol=2e-4)


def test_our_loop_trains_a_users_network(prepared):
    training = {"images": 250, "validation_images": 20, "steps": 100, "patch": 24, "learning_rate": 0.05}
    sharpen = NET | {"source": "models.py:Sharpen", "weights": None, "training": training}
    version, record = prepared(sharpen, blur_sd=1.5, sigma_p=0, sigma_g=0.01)
    hr, lr = (first_images(version_of(version.simulator, name, 16)) for name in ("hr", "lr"))
    assert record["learned"] and mse(first_images(version), hr).mean() < 0.8 * mse(lr, hr).mean()
    assert record["curves"][-1]["validation_error"] < 0.8 * record["curves"][0]["validation_error"]


def test_a_denoiser_gets_images_with_more_noise_than_hr(prepared):
    denoiser = {"kind": "python", "source": "models.py:denoise", "scale": 1}
    version, _ = prepared(denoiser, downsampling=1, blur_sd=0, sigma_p=0, sigma_g=1, noise_gain=3)
    objects, lr = (
        version.simulator.objects("test", 0).images[:, 24:40, 24:40],
        first_images(version_of(version.simulator, "lr", 16)),
    )
    assert mse(lr, objects).mean() == pytest.approx(9, rel=0.02)
    assert 1 < mse(first_images(version), objects).mean() < 1.3  # a ninth of the variance, and a little blur


def test_a_changed_model_reruns_what_depends_on_it_and_a_comment_nothing(net, tmp_path):
    def steps():
        return {*Plan(load_config(settings(NET))).steps}

    (tmp_path / "blocks.py").write_text("WIDTH = 4")
    (tmp_path / "models.py").write_text(f"from blocks import WIDTH\n{MODELS}")
    before = steps()
    (tmp_path / "models.py").write_text(f"from blocks import WIDTH  # a comment\n{MODELS}")
    os.utime("net.pt", (0, 0))
    assert steps() == before
    for change in (lambda: (tmp_path / "blocks.py").write_text("WIDTH = 5"), lambda: torch.save({}, "net.pt")):
        change()
        assert len(before - steps()) == len([name for name in before if "mine" in name]) > 3
        before = steps()


def test_tiles_of_any_size_give_the_whole_images_output():
    random, kernel = np.random.default_rng(0), torch.randn(4, 1, 5, 5)

    def network(images):
        return F.pixel_shuffle(F.conv2d(F.pad(images[:, None], (2,) * 4, mode="replicate"), kernel), 2)[:, 0]

    for height, width, *tile in random.integers(5, 40, (40, 4)).tolist():
        images = torch.randn(2, height, width)
        assert torch.allclose(in_tiles(network, images, tile=tile, overlap=2, scale=2), network(images), atol=1e-5)


def test_bicubic_sampling_is_pillows(prepared):
    version, _ = prepared({"kind": "bicubic"}, resampling="bicubic", blur_sd=0, sigma_p=0, sigma_g=0)
    for split in ("test", "train"):  # which simulates only a window
        picture = Image.fromarray(version.simulator.objects(split, 0).images[0].numpy())
        expected = picture.resize((32, 32), Image.BICUBIC).resize((64, 64), Image.BICUBIC)
        assert np.allclose(first_images(version, split)[0], np.array(expected)[24:40, 24:40], atol=1e-4)


def test_the_wiener_filter_reaches_the_closed_forms_error(generator):
    """For white objects of variance 1, that is the mean over frequencies of N / (H^2 + N)."""
    system, wiener = ImagingSystem(blur_sd=1, sigma_p=0, sigma_g=0.2), WienerFilter(kernel=15)
    objects = 10 + torch.randn(2, 400, 128, 128, generator=generator)
    lr = system.low_resolution(objects, generator)
    wiener.calibrate(iter([(F.pad(lr[0], (7,) * 4, mode="replicate"), objects[0])]))
    taps = np.exp(-0.5 * np.arange(-4, 5) ** 2)
    transfer = np.abs(np.fft.fft(taps / taps.sum(), 256))
    expected = (0.04 / (np.outer(transfer, transfer) ** 2 + 0.04)).mean()
    error = (restore(wiener, lr[1, :20]) - objects[1, :20])[:, 12:-12, 12:-12].square().mean()
    assert error == pytest.approx(expected, rel=0.01)
