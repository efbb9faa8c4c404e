import re
import subprocess
import sys

import numpy as np
import pytest
from scripted_reader import Script

from dprime.cli.read import read
from dprime.humans.study import ReaderStudy


@pytest.fixture
def make_study(tmp_path, monkeypatch):
    """Noise with a bright square, in two versions. An image's corner tells a test its version and its number."""
    monkeypatch.chdir(tmp_path)
    images = np.random.default_rng(0).normal(100, 5, (2, 2, 16, 24, 40)).astype(np.float32)
    images[1] = images[1].mean((-1, -2), keepdims=True)  # a smooth version would compress better
    images[:, 1, :, 10:14, 18:22] += 40
    images[..., 0, 0], images[..., 0, 1] = np.arange(2)[:, None, None], np.arange(32).reshape(2, 16)
    paths = [[f"{version}{label}.npy" for version in (0, 1)] for label in (0, 1)]
    for version, label in np.ndindex(2, 2):
        np.save(paths[label][version], images[version, label])

    def make(name="squares", **design):
        design = {"cases": 8, "practice": 2, "window": (0, 255), "images": ["sharp", "smooth"]} | design
        read(name, absent=paths[0], present=paths[1], case_axis=0, prepare=True, **design)
        return ReaderStudy(tmp_path / "readings" / name)

    make.images = images
    return make


@pytest.fixture(scope="session")
def script():
    return Script


@pytest.fixture
def serve():
    """Starts `dprime read` as a process of its own, and gives it with its address."""
    started = []

    def start(folder, port=0):
        code = "import sys, typer; from dprime.cli.read import read; typer.run(read)"
        command = [sys.executable, "-c", code, f"{folder}/", "--port", str(port)]
        started.append(process := subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return process, next(found[0] for line in process.stdout if (found := re.search(r"http://\S+", line)))

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def open_page(chromium):
    from playwright.sync_api import sync_playwright

    errors, browsers = [], {}

    def open_(address, name=None, scale=1, **device):
        """Signed in under any `name`, at the instructions."""
        options = [f"--force-device-scale-factor={scale}", "--window-size=1280,900"]
        if scale not in browsers:
            browsers[scale] = playwright.chromium.launch(executable_path=chromium, args=options)
        page = browsers[scale].new_page(**device or {"no_viewport": True})
        page.on("pageerror", errors.append)
        page.goto(address)
        for field, value in {"display": "Test panel", "ruler_mm": "100", "distance_cm": "60"}.items():
            page.wait_for_selector(f"[name={field}]").fill(value)
        if name:
            page.fill("[name=reader]", name)
            page.click("[name=continue]")
            page.click("[name=accept]")
            page.wait_for_selector("#instructions")
        return page

    with sync_playwright() as playwright:
        yield open_
    assert not errors
