"""The measure of hallucination, through the stages that the workflow runs."""

from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest

from dprime.statistics.rates import call_rate, excess
from dprime.workflow.config.load import load_config
from dprime.workflow.studies import plan_study

CODE = """
import torch
import dprime


def white(count, size, random):
    return random.normal(size=(count, size, size))


def identity(images):
    return images


def painter(images):
    pair, line = dprime.RayleighSignal(length=9).images(images.shape[-1])
    return images + line - pair
"""


def computed(step, folder):
    if not (output := folder / step.name).exists():
        inputs = {
            key: [computed(each, folder) for each in steps] if isinstance(steps, list) else computed(steps, folder)
            for key, steps in step.inputs.items()
        }
        output.mkdir()
        resolve_name(f"dprime.workflow.jobs.{step.function}")(output, **step.settings, **inputs)
    return output


def test_it_catches_a_restorer_that_paints_in_the_signal_and_clears_the_identity(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(CODE)
    sizes = {"validation_images": 2000, "test_images": 2000}
    design = {
        "images": ["hr", "lr", "identity", "painter"],
        "observers": ["cho"],
        "vary": {"trained_on": ["own", "hr"]},
    }
    settings = {
        "preset": "smoke",
        "background": {"kind": "python", "source": "mine.py:white", "size": 24},
        "tasks": {"rayleigh": {"signal": {"length": 9}, "degradation": {"blur_sd": 0.5}, **sizes}},
        "restorers": {
            name: {"kind": "python", "source": f"mine.py:{name}", "scale": 1} for name in design["images"][2:]
        },
        "designs": {"mine": {"task": "rayleigh", **design}},
    }
    tables = computed(plan_study(load_config(settings), "mine").tables, tmp_path)
    rows = pd.read_csv(tables / "false_alarms.csv").set_index("images")
    assert rows.loc["hr", "false_alarms"] == pytest.approx(0.05, abs=0.025)
    assert rows.loc["identity", ["verdict", "over_lr"]].tolist() == ["no more", 0]
    assert rows.loc["painter", "verdict"] == "more"
    # A painted pair is a line, so it is called one as often as lr's lines are.
    assert rows.loc["painter", "false_alarms"] == pytest.approx(rows.loc["lr", "hits"], abs=0.08)
    aucs = pd.read_csv(tables / "detection.csv").query("trained_on == 'own'").set_index("images")["auc"]
    assert aucs["painter"] == pytest.approx(aucs["lr"], abs=0.01)  # which is why AUC cannot show it


@pytest.mark.parametrize("cluster", [1, 5])
def test_the_intervals_of_rates_cover(cluster):
    random, patients, covered = np.random.default_rng(0), np.arange(400) // cluster, []
    for _ in range(500):
        first, second = (random.normal(size=400 // cluster)[patients] + random.normal(size=(2, 400))) / 2**0.5
        rate, more = call_rate(first > 1.0364, patients), excess(first > 1.0364, second > 1.6449, patients)
        covered.append([rate.low < 0.15 < rate.high, more.low < 0.1 < more.high])
    assert np.mean(covered, 0) == pytest.approx([0.95, 0.95], abs=0.025)
