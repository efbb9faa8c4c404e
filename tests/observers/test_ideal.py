import itertools
import math

import numpy as np
import pandas as pd
import pytest
import torch
from in_process import compute
from scipy.special import logsumexp, ndtri

import dprime as dp
from dprime.core.task import Objects
from dprime.errors import DprimeError
from dprime.io.result_tables import merge_tables
from dprime.observers.lump_chains import Chains
from dprime.report.findings import findings, tables_by_study
from dprime.workflow import runtime

SPOT = dp.Gaussian(diameter=3 * 2.3548, contrast=8)


def blur(sd=20):
    return dp.ImagingSystem(blur_sd=0.5, sigma_p=0, sigma_g=sd)


@pytest.mark.parametrize(("diameter", "independent"), [(3, 3.00), (5, 3.25), (7, 3.86), (10, 3.96)])
def test_the_ideal_observer_of_a_sinogram_is_that_of_an_independent_simulation(diameter, independent):
    images = dp.simulate(dp.Task(dp.LowContrastPhantom(size=32), dp.Insert(diameter=diameter)), dp.CT(dose=25))
    assert dp.Ideal().fit(images).record["dprime"] == pytest.approx(independent / 2, rel=0.01)


@pytest.mark.parametrize(
    "system",
    [
        dp.ImagingSystem(blur_sd=1.5, sigma_p=0, sigma_g=0.35, downsampling=2),
        dp.MRI(acceleration=3, coils=2, mask="random"),
        dp.CT(views=12, cells=100, cell=8, pixel=3, dose=1),
    ],
    ids=lambda system: system.kind,
)
def test_on_a_gaussian_background_it_is_the_hotelling_observer_of_the_measurement(system):
    task = dp.Task(dp.PowerLaw(size=12, sd=100), dp.Disc(diameter=3, contrast=15))
    images = dp.simulate(task, system, test_images=2000)
    system, flat = images.simulator.system, torch.full((1, 12, 12), 128.0)

    def expected(objects):
        return system.expected(Objects.of(objects)).flatten(1).double().numpy()

    # The same from dense matrices.
    matrix = (expected(flat + 1000 * torch.eye(144).view(144, 12, 12)) - expected(flat)).T / 1000
    correlation, (y, x) = np.fft.ifft2(task.background.spectrum((12, 12))).real, np.indices((12, 12)).reshape(2, -1)
    covariance = matrix @ correlation[y[:, None] - y, x[:, None] - x] @ matrix.T
    covariance += np.diag(system.noise_variance(torch.from_numpy(expected(flat)))[0])
    signal = matrix @ task.signal.insert(0 * flat, torch.ones(1), None).flatten().numpy()
    dprime = math.sqrt(signal @ np.linalg.solve(covariance, signal))

    ideal = dp.Ideal().fit(images)
    absent, present = ideal.score(images).by_class()
    assert ideal.record["dprime"] == pytest.approx(dprime, rel=0.003)
    assert (present - absent).mean() / absent.std() == pytest.approx(dprime, rel=0.07)


@pytest.mark.parametrize(("sd", "auc"), [(20, 0.931), (30, 0.839)])
def test_a_fixed_background_gives_the_closed_form_and_so_do_chains_that_hold_it(sd, auc):
    fixed = dp.simulate(dp.Task(dp.Lumpy(fixed=True), SPOT), blur(sd))
    assert dp.Ideal().fit(fixed).record["dprime"] == pytest.approx(2**0.5 * ndtri(auc), rel=0.01)

    images = dp.simulate(dp.Task(dp.Lumpy(), SPOT), blur(sd))
    tables, batch = dp.Ideal().fit(images).model, images.measurements("test", 0)
    places = images.simulator.task.background.places(images.simulator.background_stream("test", 0))
    held = Chains(tables, *tables.of_measurements(batch.images), [np.tile(tables.indices(places), (1, 2, 1))], None)
    assert dp.roc(batch.labels, held.log_ratios).auc == pytest.approx(auc, abs=0.015)


def test_chains_give_the_likelihood_ratio_that_summing_over_all_backgrounds_gives():
    task = dp.Task(dp.Lumpy(size=3, lumps=0.7, height=1.5, sd=2), dp.Disc(diameter=1, contrast=2))
    images = dp.simulate(task, dp.ImagingSystem(blur_sd=0, sigma_p=0, sigma_g=2))
    tables, data = dp.Ideal().fit(images).model, images.measurements("test", 0, 3).images
    assert tables.nowhere == 3  # so a lump has nine places
    lumps = 1.5 * np.exp(
        -np.square(np.indices((3, 3)).reshape(2, 9, 1) - np.indices((3, 3)).reshape(2, 1, 9)).sum(0) / 8
    )
    chosen = [each for count in range(8) for each in itertools.combinations_with_replacement(range(9), count)]
    counts = np.array([np.bincount(each, minlength=9) for each in chosen])
    prior = counts.sum(1) * math.log(0.7 / 9) - torch.lgamma(torch.tensor(counts + 1.0)).sum(1).numpy()
    errors = data.flatten(1).numpy()[:, None] - counts @ lumps
    present, absent = (logsumexp(prior - np.square(errors - signal * np.eye(9)[4]).sum(2) / 8, 1) for signal in (2, 0))

    chains = Chains(tables, *tables.of_measurements(data), [np.zeros((2, 6, 0), int)] * 50, np.random.default_rng(0))
    np.testing.assert_allclose(chains.run(2000).reshape(50, 6).mean(0), present - absent, atol=0.015)


def test_chains_agree_from_either_start_and_too_short_ones_are_refused():
    images = dp.simulate(dp.Task(dp.Lumpy(), SPOT), blur(), test_images=300)
    ideal = dp.Ideal().fit(images)
    ideal.score(images)
    assert ideal.record["auc_from_nothing"] == pytest.approx(ideal.record["auc_from_truth"], abs=0.006)
    assert ideal.record["auc_from_nothing"] == pytest.approx(0.904, abs=0.04)
    with pytest.raises(DprimeError, match="have not mixed"):
        dp.evaluate({"lr": images}, observers=[dp.Ideal(steps=200)])


def test_rows_gain_their_efficiency_or_say_that_no_ideal_is_known():
    flat = dp.simulate(
        dp.Task(dp.Lumpy(size=16, lumps=0), dp.Disc(diameter=3, contrast=0.5)), blur(1).replace(blur_sd=0)
    )
    npw, ideal = dp.evaluate({"lr": flat}, observers=["npw", "ideal"]).detection
    assert (ideal["images"], ideal["dprime"]) == ("measurement", pytest.approx(1.5))
    assert npw["efficiency_low"] < 1 < npw["efficiency_high"] and npw["efficiency"] == pytest.approx(
        (npw["dprime"] / 1.5) ** 2
    )

    clustered = dp.simulate(dp.Task(dp.ClusteredLumpy(size=16, clusters=2), SPOT), blur(), test_images=1000)
    result = dp.evaluate({"lr": clustered}, observers=["ideal"])
    (row,) = result.detection
    assert (row["ceiling"], row["ceiling_dprime"]) == ("lower bound", row["dprime_low"]) and "efficiency" not in row
    assert "No ideal observer is known" in result.notes[0]


def test_the_study_puts_every_version_under_one_sampled_ceiling(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    design = {"images": ["lr", "gaussian"], "observers": ["lg_cho", "ideal"]}
    settings = {"preset": "smoke", "studies": ["ideal_observer"], "designs": {"ideal_observer": design}}
    plan = compute(settings | {"tasks": {"lumpy": {"background": {"size": 32, "lumps": 2}}}})
    runtime.compute(plan.job(name := plan.figures["ideal_observer_auc"].name), plan.inputs(name))
    merge_tables([tmp_path / plan.folder(plan.studies["ideal_observer"].tables)], tmp_path)
    rows = pd.read_csv("detection.csv").set_index("images")
    assert rows.index.tolist() == ["lr", "gaussian", "measurement"] and set(rows["ceiling"]) == {"sampled"}
    assert rows.loc["lr", "efficiency"] == pytest.approx((rows["dprime"]["lr"] / rows["dprime"]["measurement"]) ** 2)
    found = findings(tables_by_study(tmp_path)["ideal_observer"], [], 0.05)
    assert "no restorer can raise" in dict(found.further)["The ceiling"][0]
    assert found.table.groups[""][0][0] == "Ideal observer"
