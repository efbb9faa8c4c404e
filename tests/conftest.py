import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest
import torch

from dprime.paths import PIPELINE
from dprime.simulation.simulator import Simulator
from dprime.workflow.chain import Chain
from dprime.workflow.conditions import conditions
from dprime.workflow.config.load import load_config

LONGEST = ("test_slurm.py", "test_runs.py", "test_workflow.py", "test_smoke.py", "test_devices.py", "test_guides.py")


def pytest_collection_modifyitems(items):
    """The longest files go first, so that no process is left with one at the end."""
    items.sort(key=lambda item: item.path.name not in LONGEST)


@pytest.fixture(autouse=True)
def seeded_layers():
    """Layers built in a test draw their weights from torch's global generator."""
    torch.manual_seed(0)


@pytest.fixture
def generator():
    return torch.Generator().manual_seed(1)


@pytest.fixture(scope="session")
def make_task():
    """The simulator of a study's task, with the default settings and any others."""

    def make(study="network_depth", repeat=0, **settings):
        condition = conditions(load_config(settings), study)[0]
        return Simulator(Chain(condition, repeat).simulation, torch.device("cpu"))

    return make


@pytest.fixture(scope="session")
def chromium():
    """The program's path."""
    pytest.importorskip("playwright")
    return shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("no Chromium is on PATH")


class Installation:
    """dprime installed into a folder that comes before the checkout on Python's path."""

    def __init__(self, source, folder):
        self.site, self.folder = folder / "site", folder / "an empty földer"
        self.folder.mkdir()
        pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", self.site]
        subprocess.run([*pip, source], check=True, capture_output=True)

    def __call__(self, *arguments, status=0, **options):
        with self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options) as process:
            output = "".join(process.communicate())
        assert process.returncode == status, output[-3000:]
        return output

    def start(self, *arguments, within=(), environment=(), program=None, **options):
        """`within` is a command that runs the rest. `program` is what Python runs, if not dprime."""
        command = [*within, sys.executable, *(program or [self.site / "bin" / "dprime"]), *arguments]
        environment = os.environ | {"PYTHONPATH": str(self.site)} | dict(environment)
        options = {"stdin": subprocess.DEVNULL, "text": True} | options
        return subprocess.Popen(command, cwd=self.folder, env=environment, **options)

    def tables(self):
        """The bytes of each."""
        return {path.name: path.read_bytes() for path in self.folder.glob("results/smoke/tables/*.csv")}

    def table(self, name):
        return pd.read_csv(self.folder / f"results/smoke/tables/{name}.csv")


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=PIPELINE, check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="session")
def install(wheel, tmp_path_factory):
    """Makes an `Installation`, for fixtures of any scope."""
    return lambda source=wheel: Installation(source, tmp_path_factory.mktemp("installed"))


@pytest.fixture
def fresh(install):
    return install()
