"""One small SRCNN, trained on the task whose noise is faintest, and so most at risk from rounding."""

from functools import cache

import numpy as np
import pytest
import torch
from in_process import version_of
from scipy import io

from dprime import SRCNN, SRGAN, RegularisedHotelling, ResNet, compare, mse, restore
from dprime.core import devices
from dprime.core.streams import initial_weights
from dprime.restorers.settings import GANTraining, RestorerTraining
from dprime.restorers.training import RestorerTrainer, prepare
from dprime.statistics.summary import roc_of

SMALL = {"background": {"size": 48, "clusters": 25}}
SCHEDULE = {"steps": 200, "learning_rate": 0.005, "cosine_decay": True, "validate_every": 100, "patience": 2}


def trained(task):
    with initial_weights(0, "test"):
        network = SRCNN(filters=16)
    RestorerTrainer(
        network, task, RestorerTraining(**SCHEDULE, images=500, validation_images=50, patch=16, batch=20)
    ).minimise_mse()
    return network


@pytest.fixture
def in_both_precisions(monkeypatch):
    """Call a function with some networks in float32, and then in bfloat16, even where that is emulated."""
    monkeypatch.setattr(devices, "has_bfloat16", lambda device: True)

    def call(function, *networks):
        results = []
        for low in (False, True):
            for network in networks:
                network.mixed_precision = low
            results.append(roc_of(function()))
        assert not torch.equal(*(torch.from_numpy(each.cases.present) for each in results))
        return results

    return call


def test_bfloat16_inside_a_restorer_does_not_move_the_hotelling_observer(make_task, in_both_precisions):
    task = make_task(**SMALL)
    version = version_of(task, "lr", 12, trained(task), train=2000, test=2000, twins=250)

    def scores():
        return RegularisedHotelling(largest_lambda=1e-9).fit(version).score(version)

    exact, low = in_both_precisions(scores, version.restorer)
    assert exact.auc > 0.7 and abs(compare(exact, low).difference) < 0.003


def test_srcnn_restores_and_bfloat16_does_not_move_the_resnet_observer(
    make_task, in_both_precisions, tmp_path, monkeypatch
):
    y, x = np.mgrid[-24:24, -24:24]  # specks near the middle, since these images are small
    io.savemat(tmp_path / "MaskMC.mat", {"MaskMC": 255.0 * ((np.hypot(y - 8, x) < 2.5) | (np.hypot(y + 6, x - 9) < 2))})
    task = make_task(
        "observer_capacity", **SMALL, tasks={"calcification": {"signal": {"file": tmp_path / "MaskMC.mat"}}}
    )
    network, objects = trained(task), task.objects("test", 0, 50)
    lr, hr = (task.measure(objects, version, "test", 0, size=48) for version in ("lr", "hr"))
    assert mse(restore(network, lr), hr).mean() < 0.4 * mse(lr, hr).mean()

    version = version_of(task, "lr", 48, network)
    training = SCHEDULE | {"images": 250, "validation_images": 250, "batch": 25, "redraw_noise": False, "flips": True}
    with monkeypatch.context() as patch:  # each epoch would restore the same images again
        patch.setattr(version, "batch", cache(version.batch))
        observer = ResNet(blocks=1, filters=8, head="pooled", training=training).fit(version)
    exact, low = in_both_precisions(lambda: observer.score(version), network, observer.model)
    assert exact.auc > 0.7 and abs(compare(exact, low).difference) < 0.003


@pytest.mark.parametrize(("rate", "has_learned"), [(0.005, True), (1e-12, False)])
def test_a_gan_is_judged_before_its_adversarial_stage(make_task, rate, has_learned):
    """That stage is made to end far from the least MSE in one case, and is all that learns in the other."""
    stage = {"steps": 40, "filters": 4, "learning_rate": 0.02, "weight": 1000 if has_learned else 0}
    schedule = SCHEDULE | {"steps": 40, "learning_rate": rate}
    training = GANTraining(**schedule, images=250, validation_images=50, patch=16, batch=10, adversarial=stage)
    with initial_weights(0, "test"):
        network = SRGAN(blocks=1, filters=8)
    task = make_task(**SMALL)
    record = prepare(network, task, training)
    trainer = RestorerTrainer(network, task, training)
    assert (trainer.validation_mse() > trainer.lr_mse()) == has_learned
    assert record["learned"] == has_learned
