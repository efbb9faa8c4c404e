"""The studies ct_dose and mri_acceleration, with models whose worth is known, on the pretend GPU."""

from pathlib import Path

import pandas as pd
import pytest
from in_process import compute
from pretend_cuda import pretend_cuda

import dprime.core.streams
import dprime.training.loop  # noqa: F401  (before the pretence, so that they keep the real `gpu_problem`)
from dprime.io.result_tables import merge_tables
from dprime.report.findings import findings, tables_by_study
from dprime.workflow import runtime

MODELS = """
def fbp_again(y, physics):
    return physics.A_dagger(y)
"""
COARSE = {"views": 20, "cells": 100, "cell": 8, "pixel": 3}
SETTINGS = {
    "preset": "smoke",
    "restorers": {
        "mine": {"kind": "python", "source": "models.py:fbp_again", "scale": 1},
        "sense": {"regularisation": 0.001},
        "unet": {"training": {"steps": 2, "validate_every": 2}},
    },
    "tasks": {
        "ct_phantom": {"degradation": COARSE, "signal": {"contrast": 30}, "crop": 12, "background": {"size": 16}},
        "mri_lumpy": {
            "background": {"kind": "power_law", "size": 16, "sd": 0.01},
            "degradation": {"coils": 1},
            "crop": 12,
        },
    },
}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("models.py").write_text(MODELS)


def results(study, **design):
    plan = compute(SETTINGS | {"studies": [study], "designs": {study: design}})
    runtime.compute(plan.job(name := plan.figures[f"{study}_{study.partition('_')[2]}"].name), plan.inputs(name))
    merge_tables([Path(plan.folder(plan.studies[study].tables))], Path())
    return findings(tables_by_study(Path())[study], list(plan.config.designs[study].vary), 0.05).answer


def test_a_model_that_repeats_fbp_saves_no_dose():
    headlines = results("ct_dose", images=["fbp", "mine"], observers=["lg_cho"], vary={"insert": [7, 10]})
    savings = pd.read_csv("dose.csv")
    assert savings["insert"].tolist()[:2] == [7, 10] and savings["pooled"].tolist() == [False, False, True]
    assert savings["dose_saving"].abs().max() < 0.003 and set(pd.read_csv("comparisons.csv")["second"]) == {"fbp"}
    assert "pooled over the signals: It saves 0% of the dose of FBP" in headlines[-1]


def test_the_highest_acceleration_lies_where_the_curve_crosses_the_margin():
    headlines = results("mri_acceleration", images=["zero_filled"], observers=["npw"], vary={"acceleration": [1, 3]})
    detection, (row,) = pd.read_csv("detection.csv"), pd.read_csv("acceleration.csv").to_dict("records")
    assert detection["true_acceleration"].tolist() == [1, 3.2] * 2 and detection["observer"][2] == "ideal"
    loss = 1 - detection["dprime"][1] / detection["dprime"][0]
    assert row["highest_acceleration"] == pytest.approx(3.2 ** (0.05 / loss), rel=1e-4)
    assert (row["highest_acceleration_low"], row["highest_acceleration_high"]) == (1, 3.2)
    assert "SSIM would have chosen" in headlines[-1]


@pytest.mark.slow
def test_both_systems_keep_to_one_device():
    designs = {
        "ct_dose": {"images": ["fbp", "gaussian", "unet", "mine"], "vary": {"dose": [50]}},
        "mri_acceleration": {"images": ["sense", "mine"], "vary": {"acceleration": [2]}},
    }
    with pretend_cuda():
        plan = compute(SETTINGS | {"device": "gpu", "studies": list(designs), "designs": designs})
    aucs = pd.read_csv(f"{plan.folder(plan.studies['mri_acceleration'].tables)}/detection.csv")
    assert aucs.groupby("observer")["auc"].std().max() < 1e-4  # both are SENSE
