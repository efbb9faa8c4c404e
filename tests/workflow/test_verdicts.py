"""A user's model in a run: what it is sent, and the verdict that it gets."""

import re
from pathlib import Path

import numpy as np
import pytest
import torch
from in_process import compute

import dprime as dp
from dprime.errors import DprimeError
from dprime.io.result_tables import read_table
from dprime.workflow.config.load import load_config
from dprime.workflow.model_cost import cost_of_models
from dprime.workflow.plan import Plan

MODELS = """
import torch.nn.functional as F


def same(images):
    with open("sizes.txt", "a") as file:
        print(len(images), images.shape[-1], file=file)
    return images


def smooth(images):
    return F.avg_pool2d(images, 9, stride=1, padding=4, count_include_pad=False)
"""
LINEAR = ["hotelling", "rho", "cho", "lg_cho", "dog_cho", "npw", "npwe"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("verdict_models.py").write_text(MODELS)


def settings(model="same", names=(), test_images=1000, **more):
    task = {"background": {"kind": "power_law", "size": 48}, "signal": {"kind": "disc", "diameter": 3, "contrast": 4}}
    task |= {"degradation": {"blur_sd": 0, "sigma_g": 3}, "test_images": test_images}
    return {
        "preset": "smoke",
        "studies": ["mine"],
        "tasks": {"disc": task},
        "restorers": {"net": {"kind": "python", "source": f"verdict_models.py:{model}", "scale": 1}},
        "designs": {"mine": {"task": "disc", "images": ["lr", "net"], "observers": list(names)}},
    } | more


def table(plan, name):
    return read_table(plan.folder(plan.studies["mine"].tables), name)


@pytest.mark.parametrize(("observers", "test_images"), [(LINEAR, 1000), (LINEAR, 200), ([], 4000)])
def test_the_identity_changes_no_auc(observers, test_images):
    """With cross-validation, with too few cases for that, and when it is stopped early."""
    rows = table(compute(settings("same", observers, test_images)), "detection")
    lr, net = ([float(row["auc"]) for row in rows if row["images"] == name] for name in ("lr", "net"))
    assert net == pytest.approx(lr, abs=1e-7) and 0.55 < max(lr) < 0.99


@pytest.mark.parametrize("observers", [[], ["rho"]])
def test_a_model_gets_the_images_that_were_announced_and_few_of_them_whole(observers):
    given = settings("same", observers, 2000, stop_early=False)
    plan = Plan(load_config(given | {"device": "cpu"}))
    (sentence,) = cost_of_models(plan, list(plan.steps.values()))
    Path("sizes.txt").unlink()
    compute(given)
    counts, sides = np.loadtxt("sizes.txt").T
    announced = int(sentence.partition("net: ")[2].split()[0].replace(",", ""))
    assert "That takes about" in sentence and announced == pytest.approx(counts.sum(), rel=0.03)
    assert counts.sum() < (3500 if observers else 2200) and counts[sides == 48].sum() < 100


def test_a_plain_verdict_stops_the_model_and_agrees_with_all_cases():
    plans = [compute(settings("smooth", test_images=4000, stop_early=each)) for each in (True, False)]
    (stopped,), (whole,) = (table(plan, "comparisons") for plan in plans)
    assert (stopped["observer"], stopped["recommended"]) == ("lg_cho", "True")
    assert stopped["verdict"] == whole["verdict"] == "worse" and float(stopped["level"]) == 0.9999
    assert float(stopped["dprime_change_low"]) < float(whole["dprime_change"]) < float(stopped["dprime_change_high"])
    assert [dp.open_store(plan.images_of("mine", "net")).count("test") for plan in plans] == [1000, 4000]
    assert "plain after 1,000 test images" in " ".join(row["note"] for row in table(plans[0], "notes"))


def test_a_network_observer_is_trained_several_times_and_its_interval_widens():
    given = settings("same", ["resnet"], observers={"resnet": {"start": None, "training": {"steps": 20}}})
    rows = [table(compute(given | {"trainings": {"observers": count}}), "detection")[0] for count in (1, 3)]
    once, thrice = (float(row["auc_high"]) - float(row["auc_low"]) for row in rows)
    assert not rows[0]["auc_training_sd"] and float(rows[1]["auc_training_sd"]) > 0 and thrice > once


def test_a_resnet_that_keeps_its_linear_start_has_that_observers_result():
    still = {"resnet": {"training": {"learning_rate": 1e-12}}}
    rho, resnet, *_ = table(compute(settings("same", ["rho", "resnet"], observers=still)), "detection")
    for column in ("auc", "auc_low", "auc_high"):
        assert float(resnet[column]) == pytest.approx(float(rho[column]), abs=2e-4)


def test_a_second_training_of_the_restorers_widens_the_claims_and_leaves_the_comparisons():
    given = {"preset": "smoke", "studies": ["network_depth"], "background": {"size": 32, "clusters": 10}}
    given["designs"] = {"network_depth": {"observers": ["cho"]}}
    widths, comparisons = [], []
    for count in (1, 2):
        plan = compute(given | {"trainings": {"restorers": count}})
        folder = plan.folder(plan.studies["network_depth"].tables)
        low, high = re.search(r"\((\S+) to (\S+)\)\.", read_table(folder, "claims")[0]["evidence"]).groups()
        widths.append(float(high) - float(low))
        comparisons.append(read_table(folder, "comparisons"))
    assert widths[1] > 1.2 * widths[0] and comparisons[0] == comparisons[1]


def test_a_design_without_observers_has_the_recommended_one():
    designs = {task: {"task": task, "images": ["hr"]} for task in ("rayleigh", "calcification")}
    config = load_config({"designs": designs})
    assert [config.designs[task].observers for task in designs] == [["cho"], ["resnet"]]
    with pytest.raises(DprimeError, match=r"designs\.mine\.task"):
        load_config({"designs": {"mine": {"task": "raleigh", "images": ["hr"]}}})


def test_poisson_twins_differ_only_where_the_signal_is_and_keep_their_distribution():
    objects = torch.full((2, 200, 16, 16), 20.0)
    objects[1, :, :8] += 5
    system = dp.ImagingSystem(blur_sd=0, sigma_p=1, sigma_g=0, poisson=True)
    for pair in (objects, objects.flip(0)):
        images = system.image(pair, "hr", torch.Generator().manual_seed(0))
        assert torch.equal(images[0, :, 8:], images[1, :, 8:])
        for image, mean in zip(images[:, :, :8], pair[:, 0, 0, 0].tolist(), strict=True):
            assert (float(image.mean()), float(image.var())) == pytest.approx((mean, mean), rel=0.03)
        assert float(images[:, :, :8].diff(dim=0).var()) == pytest.approx(5, rel=0.05)
