"""The page on users' own models, followed as it is written."""

import re

import numpy as np
import pytest
from scipy import io
from scipy.ndimage import zoom

from dprime.paths import PIPELINE


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (PIPELINE / f"docs/{page}.md").read_text(), re.DOTALL)


@pytest.mark.slow
def test_a_model_that_runs_elsewhere(fresh):
    (fresh.folder / "dprime.yaml").write_text("preset: smoke\n" + blocks("own-models", "yaml")[0])
    assert "dprime export" in fresh("run", status=1)
    fresh("export")
    for file in fresh.folder.glob("exchange/*/lr/*.mat"):
        images = zoom(io.loadmat(file)["images"], (2, 2, 1), order=1, mode="nearest", grid_mode=True)
        io.savemat(file.parents[1] / "restored" / file.name, {"images": images})
    fresh("run")
    mse = fresh.table("fidelity").set_index("images")["mse"]
    assert mse["vendor"] == pytest.approx(mse["lr"], rel=1e-4)  # it interpolates as lr is interpolated


@pytest.mark.slow
@pytest.mark.parametrize("backgrounds", ["function", "images"])
def test_own_backgrounds_and_signals(fresh, backgrounds):
    (fresh.folder / "mine.py").write_text(blocks("own-models", "python")[1])
    (fresh.folder / "dprime.yaml").write_text("preset: smoke\n" + blocks("own-models", "yaml")[1])
    np.save(fresh.folder / "scans.npy", np.random.default_rng(0).normal(100, 1, (150, 128, 128)))
    own = ["--config", "background={kind: images, images: scans.npy, size: 64, images_per_case: 2}"]
    if backgrounds == "images":
        text = (fresh.folder / "dprime.yaml").read_text()
        (fresh.folder / "dprime.yaml").write_text(re.sub("background:.*\n", "", text))
    fresh("run", *own * (backgrounds == "images"))
    hr = fresh.table("detection").set_index("images").loc["hr"]
    assert hr["n_absent"] == {"function": 500, "images": 240}[backgrounds]
    # 13 pixels of 0.5 in white noise of variance 1.14 give the ideal observer a d' of 1.69.
    assert hr["dprime"] > 1.2 and hr["dprime_low"] < 1.69


@pytest.mark.slow
def test_an_imaging_system_of_ones_own(fresh):
    (fresh.folder / "mine.py").write_text("\n".join(blocks("own-models", "python")))
    system = re.search(" +degradation: {kind: python.*\n", (PIPELINE / "docs/own-models.md").read_text())[0]
    settings = blocks("own-models", "yaml")[1].replace("designs:", f"{system}designs:")
    (fresh.folder / "dprime.yaml").write_text(f"preset: smoke\n{settings}")
    fresh("run")
    # Three fifths of white noise of variance 1 are lost, and two fifths of the added variance of 0.25 are kept.
    assert fresh.table("fidelity").set_index("images")["mse"]["lr"] == pytest.approx(0.6 + 0.4 * 0.25, rel=0.05)
