import json
import subprocess
import sys

import h5py
import numpy as np
import pytest
from scipy.io import savemat
from typer.testing import CliRunner

from dprime import evaluate
from dprime.cli.app import app

IMAGES = np.random.default_rng(0).normal(100, 5, (2, 30, 16, 16)).round().astype(np.int16)
IMAGES[1, :, 6:11, 6:11] += 2


def test_versions_in_other_formats_and_scales_give_the_same_rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with h5py.File("a.h5", "w") as file:
        file["H_0"], file["H_1"] = IMAGES[:, :, None]
    savemat("b.mat", {"no": np.moveaxis(IMAGES[0], 0, -1) * 2, "yes": np.moveaxis(IMAGES[1], 0, -1) * 2})
    for label in (0, 1):
        IMAGES[label].astype(">i2").tofile(f"c{label}.raw")
    command = [
        "evaluate",
        "--absent",
        "a.h5:H_0",
        "--present",
        "a.h5:H_1",
        "--absent",
        "b.mat:no",
        "--present",
        "b.mat:yes",
        "--absent",
        "c0.raw",
        "--present",
        "c1.raw",
        "--shape",
        "16,16",
        "--dtype",
        ">i2",
        "--slope",
        "1",
        "--slope",
        "0.5",
        "--slope",
        "1",
        "--center",
        "8,8",
        "--size",
        "12",
        "--disc",
        "5",
    ]
    rows = json.loads(CliRunner().invoke(app, [*command, "--json", "--methods"]).stdout)
    expected = evaluate(*IMAGES, centres=[(8, 8)], size=12, disc=5).detection
    assert [row["images"] for row in rows[::2]] == ["a.h5", "b.mat", "c0.raw"]
    assert [row["auc"] for row in rows] == pytest.approx([row["auc"] for row in expected] * 3)
    assert [row["comparison"]["paired"] for row in rows[2:]] == [False] * 4
    text = CliRunner().invoke(app, [*command, "--methods"]).stdout
    assert text.count("undecided; about") == 4 and "a bright disc of diameter 5 pixels" in text


def test_the_command_imports_no_torch_and_fails_in_one_line(tmp_path):
    images = IMAGES.astype(float)
    np.save(tmp_path / "absent.npy", images[0])
    np.save(tmp_path / "present.npy", images[1])
    code = "import sys; sys.modules['torch'] = None; from dprime.cli.app import main; main()"
    command = [sys.executable, "-c", code, "evaluate", "--absent", "absent.npy", "--present", "present.npy"]
    assert "dog_cho" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    images[1, 4, 5, 6] = np.nan
    np.save(tmp_path / "present.npy", images[1])
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (1, "Error: present.npy: image 4, row 5, column 6 (from 0) is nan.\n")
