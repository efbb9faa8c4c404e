"""A new kind of component is one module and one registration. It then works in a run, and from Python."""

import importlib
import math

import numpy as np
import pytest
from in_process import compute

import dprime as dp
from dprime.io.result_tables import read_table
from dprime.observers.kinds import OBSERVERS
from dprime.systems.kinds import SYSTEMS
from dprime.workflow.report_content import report_content

CHANNELS = """
from typing import Literal

import numpy as np

from dprime.observers.channelised import Channelised


class New(Channelised):
    kind: Literal["rings"] = "rings"
    count: int = 3

    def describe_channels(self):
        return f"a channelised Hotelling observer with {self.count} rings"

    def filters(self, view):
        return 1.0 * (np.hypot(*view.offsets) // 2 == np.arange(self.count)[:, None, None])
"""
SYSTEM = """
from typing import Literal

import torch

from dprime import System


class New(System):
    kind: Literal["fourier"] = "fourier"
    sd: float

    def describe(self):
        return f"Each frequency was measured with noise of SD {self.sd:g}."

    def measure(self, objects, random):
        noise = torch.randn(objects.shape, dtype=torch.complex64, generator=random, device=random.device)
        return torch.fft.fft2(objects, norm="ortho") + 2**0.5 * self.sd * noise

    def reconstruct(self, measurement):
        return torch.fft.ifft2(measurement, norm="ortho").real
"""
# It names no sizes. The disc has 9 pixels, so in this white noise the ideal d' is 1.5.
TASK = {
    "kind": "detection",
    "background": {"kind": "power_law", "size": 16, "exponent": 0, "sd": 1},
    "signal": {"kind": "disc", "diameter": 3, "contrast": 0.5},
}


@pytest.fixture
def register(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def register(kinds, kind, code):
        (tmp_path / f"{kind}.py").write_text(code)
        monkeypatch.setitem(kinds.classes, kind, importlib.import_module(kind).New)
        return kinds.classes[kind]

    return register


def run(degradation, observer):
    """The d' on hr and on lr, and the methods."""
    design = {"task": "mine", "images": ["hr", "lr"], "observers": ["mine"]}
    plan = compute(
        {"studies": ["mine"], "designs": {"mine": design}, "observers": {"mine": observer}}
        | {"tasks": {"mine": TASK | {"degradation": degradation}}}
    )
    rows = read_table(plan.folder(plan.studies["mine"].tables), "detection")
    return [float(row["dprime"]) for row in rows], " ".join(report_content(plan)["studies"][0]["design"])


def test_a_new_kind_of_channel(register):
    rings = register(OBSERVERS, "rings", CHANNELS)
    found, methods = run({"blur_sd": 0, "sigma_p": 0, "sigma_g": 0}, {"kind": "rings", "count": 2})
    assert found == pytest.approx([1.5, 1.5], abs=0.1) and "observer with 2 rings" in methods
    absent, present = np.random.default_rng(0).normal(size=(2, 3000, 9, 9))
    result = dp.evaluate(absent, present + np.pad(np.full((3, 3), 0.5), 3), observers=[rings(), "rings {count: 1}"])
    assert [row["dprime"] for row in result.detection] == pytest.approx([1.5, 1.5], abs=0.1)


def test_a_new_system(register):
    fourier = register(SYSTEMS, "fourier", SYSTEM)
    found, methods = run({"kind": "fourier", "sd": 1}, {"kind": "npw"})
    assert found == pytest.approx([1.5, 1.5 / math.sqrt(2)], abs=0.1) and "noise of SD 1." in methods
    lr = dp.simulate(dp.Task(dp.PowerLaw(size=16, exponent=0, sd=1), dp.Disc(diameter=3, contrast=0.5)), fourier(sd=2))
    assert dp.evaluate(lr, observers="npw").detection[0]["dprime"] == pytest.approx(1.5 / math.sqrt(5), abs=0.1)
