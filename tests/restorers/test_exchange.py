"""A restorer that runs elsewhere."""

import os
from pathlib import Path

import numpy as np
import pytest
import tifffile
import torch
from scipy import io

from dprime.cli.export import export_images
from dprime.core.sampling import bicubic
from dprime.errors import DprimeError
from dprime.workflow.chain import Chain
from dprime.workflow.conditions import conditions
from dprime.workflow.config.load import load_config
from dprime.workflow.jobs.inputs import open_version
from dprime.workflow.jobs.restorers import train_restorer
from dprime.workflow.plan import Plan

READ = {"npy": np.load, "tif": tifffile.imread, "mat": lambda file: np.moveaxis(io.loadmat(file)["images"], -1, 0)}


def settings(**external):
    return {
        "preset": "smoke",
        "studies": ["mine"],
        "background": {"size": 32, "clusters": 10},
        "linear_training": {"images": 300, "twins": 16, "validation_images": 20},
        "tasks": {"rayleigh": {"degradation": {"downsampling": 2}, "validation_images": 100, "test_images": 30}},
        "restorers": {"box": {"kind": "external", "folder": "out", "scale": 2, **external}},
        "designs": {"mine": {"task": "rayleigh", "images": ["box", "bicubic", "lr"], "observers": ["cho", "resnet"]}},
    }


@pytest.fixture
def exchange(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(format="npy", spoil=lambda images: images):
        export_images(load_config(settings(format=format)))
        for file in Path("out").glob("*/lr/*"):
            images = bicubic(torch.from_numpy(READ[format](file).copy()), (32, 32)).numpy()
            target = file.parents[1] / "restored" / file.name
            if format == "mat":
                io.savemat(target, {"restored": np.moveaxis(images, 0, -1)})
            else:
                np.save(target.with_suffix(".npy"), spoil(images) if file.stem == "train_0002" else images)
        versions = {}
        for condition in conditions(load_config(settings(format=format)), "mine")[:4:2]:
            chain, folder = Chain(condition, 0), tmp_path / condition.images
            folder.mkdir()
            train_restorer(folder, **chain.restorer.settings)
            versions[condition.images] = open_version({}, **chain.version, restorer=folder, twin_count=16)
        return versions

    return run


@pytest.mark.parametrize("format", READ)
def test_images_restored_elsewhere_are_those_restored_here(exchange, format):
    box, here = exchange(format).values()
    assert torch.allclose(box.batch("test", 0, 15).images, here.batch("test", 0, 15).images, atol=1e-4)
    assert torch.allclose(next(box.twins()).diff(dim=0), next(here.twins()).diff(dim=0), atol=0.01)
    assert torch.allclose(box.batch("train", 1, 50).images, here.batch("train", 1, 50).images, atol=1e-4)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda images: images[:-1], "It has 49 images, and its lr file has 50"),
        (lambda images: images[:, ::2, ::2], r"are \(16, 16\) pixels, and must be \(32, 32\)"),
        (lambda images: images[[*range(6), 8, 7, 6, *range(9, 50)]], r"Image 7 \(from 1\) matches lr image 9"),
        (lambda images: images.transpose(0, 2, 1), "Image 1 .* order and orientation"),
    ],
)
def test_a_wrong_file_is_named(exchange, spoil, message):
    with pytest.raises(DprimeError, match=f"train_0002.npy: .*{message}"):
        exchange(spoil=spoil)


def test_a_run_before_the_exchange_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(DprimeError, match=r"has no file test_0001\. `dprime export`"):
        Plan(load_config(settings()))


def test_the_folders_keep_the_names_that_the_first_release_gave_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("patches.npy", np.zeros((40, 64, 64), np.float32))
    os.utime("patches.npy", (0, 0))
    imported = {"background": {"kind": "images", "images": "patches.npy", "size": 32}}
    for more, folder in (({}, "out/rayleigh7-4fab686a9a"), (imported, "out/rayleigh7-90eab39a19")):
        given = settings() | more
        given["tasks"]["rayleigh"]["twins"] = False
        assert Chain(conditions(load_config(given), "mine")[0], 0).exchange.folder == Path(folder)


@pytest.mark.parametrize(
    ("study", "design", "folder"),
    [
        ("observer_capacity", {}, "out/calcification-aad77a7868"),
        ("mine", {"task": "rayleigh", "observers": ["cho"]}, "out/rayleigh7-cdaed9551f"),
    ],
)
def test_the_changelogs_settings_find_the_folders_of_the_first_releases_quick(study, design, folder):
    rayleigh = {"twins": False, "test_images": 8000, "validation_images": 4000}
    given = {
        "studies": [study],
        "restorers": {"box": {"kind": "external", "folder": "out", "scale": 1}},
        "designs": {study: design | {"images": ["box", "lr"]}},
        "tasks": {"rayleigh": rayleigh, "calcification": {"twins": False}},
        "linear_training": {"images": 16000, "validation_images": 4000},
        "trainings": {"observers": 1},
    }
    assert Chain(conditions(load_config(given), study)[0], 0).exchange.folder == Path(folder)


def test_restored_files_of_other_settings_are_named(exchange):
    exchange()
    with pytest.raises(DprimeError, match=r"images in rayleigh7-\w+ are for other settings"):
        Plan(load_config(settings() | {"seed": 1}))


def test_no_version_of_such_a_study_has_its_noise_redrawn():
    config = load_config(settings())
    redrawn = {
        study: {each.observers["resnet"].training.redraw_noise for each in conditions(config, study)}
        for study in ("mine", "signal_length")
    }
    assert redrawn == {"mine": {False}, "signal_length": {True}}
