"""The study that docs/own-images.md shows."""

import json
import re

import h5py
import numpy as np
import pytest
import yaml
from scipy.ndimage import gaussian_filter

from dprime.errors import DprimeError
from dprime.paths import PIPELINE
from dprime.workflow.config.load import load_config
from dprime.workflow.plan import Plan

PAGE = (PIPELINE / "docs/own-images.md").read_text()
SETTINGS, OBSERVER = (re.search(f"```{kind}\n(.*?)```", PAGE, re.DOTALL)[1] for kind in ("yaml", "python"))


def write_study(folder):
    y, x = np.mgrid[-20:60, -20:60]
    truth = 1000 + np.array([0 * x, 14 * (np.hypot(y, x) < 2.5) + 5 * (np.hypot(y, x - 40) < 5.5)])
    noisy = truth[:, None] + np.random.default_rng(0).normal(0, 30, (2, 200, 80, 80))
    for name, images in (("fbp", noisy), ("truth", truth)):
        (folder / name).mkdir()
        np.save(folder / name / "absent.npy", images[0])
        np.save(folder / name / "present.npy", images[1])
    with h5py.File(folder / "denoised.h5", "w") as file:
        file["absent"], file["present"] = gaussian_filter(noisy, (0, 0, 4, 4)) - 32768
    (folder / "mine.py").write_text(OBSERVER)
    settings = yaml.safe_load(SETTINGS) | {
        "observers": {"mine": {"kind": "python", "source": "mine.py:matched_filter"}}
    }
    settings["tasks"]["ct"]["regions"]["5.5mm_5HU"] = settings["tasks"]["ct"]["regions"].pop("large")
    settings["designs"]["denoising"]["observers"].append("mine")
    return settings


def test_a_blur_gains_psnr_and_loses_the_small_signal(fresh):
    (fresh.folder / "dprime.yaml").write_text(yaml.safe_dump(write_study(fresh.folder), sort_keys=False))
    output = fresh("run", "--cores", "1", "--config", "preset=smoke")
    assert "Compared with FBP, denoised hurts detection in region small." in output
    fidelity, detection = fresh.table("fidelity").set_index("images"), fresh.table("detection")
    assert fidelity.loc["fbp", "mse"] == pytest.approx(900, rel=0.01) and fidelity.loc["denoised", "mse"] < 10
    aucs = detection.pivot(index=["region", "images"], columns="observer", values="auc")
    assert aucs["mine"].tolist() == pytest.approx(aucs["npw"].tolist())
    kept = json.loads(fresh("roc", f"results/smoke/{detection['scores'][0]}", "--json").rpartition("}")[0] + "}")
    assert kept["scores"][0]["auc"] == pytest.approx(detection["auc"][0])
    white = fresh.table("frequencies").query("images == 'fbp'")
    assert white["nps"].mean() == pytest.approx(900 * 0.5**2, rel=0.05) and set(white["per"]) == {"mm"}
    page = (fresh.folder / "results/smoke/report.html").read_text()
    assert (
        page.count('src="data:image/png') == 4
        and "five-fold cross-validation" in page
        and "SRGAN" not in page.partition("<details><summary>Settings")[0]
    )


def test_the_plan_follows_the_files_and_refuses_what_does_not_apply(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = write_study(tmp_path)
    design = settings["designs"]["denoising"]

    def step():
        return Plan(load_config(settings)).studies["denoising"].tables.name

    names = [step(), step()]
    np.save("truth/absent.npy", np.zeros((3, 3)))
    names.append(step())
    (tmp_path / "mine.py").write_text(OBSERVER.replace("power=1", "power=2"))
    assert names[0] == names[1] and len({*names, step()}) == 3
    for change, message in [
        ({"observers": ["convnet"]}, "cannot be 'convnet'"),
        ({"images": ["lr"]}, "cannot be 'lr'"),
        ({"vary": {"seed": [1]}}, "are for simulated"),
    ]:
        settings["designs"]["denoising"] = design | change
        with pytest.raises(DprimeError, match=message):
            step()
