import pytest
import torch
from torch import nn

from dprime import SRCNN, GaborCHO
from dprime.observers.detectability import squared_dprime
from dprime.restorers.kinds import RESTORERS
from dprime.restorers.network import RestorerNetwork
from dprime.restorers.settings import DetectionStage
from dprime.simulation.task_aware import train_for_detection
from dprime.workflow.chain import Chain
from dprime.workflow.conditions import conditions
from dprime.workflow.config.load import load_config
from dprime.workflow.studies import plan_study


def test_the_loss_is_the_closed_forms_and_has_its_gradient(generator):
    """Scaling one channel's noise by s gives d'^2 = 1 / s^2 + 4."""
    scale, values = torch.tensor(2.0, requires_grad=True), []
    for _ in range(2000):  # small batches with noisy differences, where a plain estimate is far too high
        absent = torch.randn(20, 2, generator=generator) * torch.stack([scale, torch.tensor(1.0)])
        values.append(squared_dprime(absent, torch.tensor([1.0, 2.0]) + torch.randn(4, 2, generator=generator)))
    (mean := torch.stack(values).mean()).backward()
    assert mean.item() == pytest.approx(4.25, rel=0.04) and scale.grad == pytest.approx(-0.25, rel=0.2)


class Speckled(RestorerNetwork):
    """Detection wants none of its own noise. MSE wants some, because that comes with a gain that it wants."""

    def __init__(self):
        super().__init__()
        self.amount = nn.Parameter(torch.tensor(0.5))

    def forward(self, images):
        return images + (self.amount - 1) * 3 + self.amount * 0.5 * torch.sin(1000 * images)


def test_the_weight_trades_mse_for_detection(make_task):
    task, amounts = make_task(background={"size": 24, "clusters": 5}), []
    observer = GaborCHO(frequencies=[0.1, 0.2], orientations=2)
    stage = {"images": 500, "validation_images": 500, "steps": 20, "learning_rate": 0.1}
    for weight in (0, 100):
        restorer = Speckled()
        train_for_detection(
            restorer,
            task,
            DetectionStage(**stage, weight=weight, validate_every=20, patience=1, observer="cho"),
            observer,
            16,
        )
        amounts.append(restorer.amount.item())
    assert amounts[0] == pytest.approx(1, abs=0.15) and abs(amounts[1]) < 0.25


def test_the_wide_crop_holds_all_that_the_restorer_sees():
    for settings in (
        {"kind": "srcnn", "layers": 5, "filters": 2, "first_kernel": 7, "kernel": 3},
        {"kind": "srgan", "blocks": 3, "filters": 2},
        {"kind": "wiener", "kernel": 9},
    ):
        restorer = RESTORERS.parse(settings)
        assert restorer.receptive_field(None) == restorer.network().receptive_field
    crops = {each.images: Chain(each, 0).version["crop"] for each in conditions(load_config({}), "task_aware")}
    assert crops == {"hr": 32, "lr": 32, "srcnn": 32, "lr_wide": 32 + 2 * SRCNN().receptive_field}


def test_shifted_images_meet_one_network_and_each_shifts_own_hr_observer():
    rows = plan_study(load_config({}), "distribution_shift").tables.settings["rows"]
    assert len({row["steps"]["restorer"] for row in rows if row["images"] == "srcnn"}) == 1
    on_hr = {row["variables"]["shift"]: row["steps"]["observer"] for row in rows if row["images"] == "hr"}
    assert len(set(on_hr.values())) == 6
    for row in rows:
        is_fixed = row["variables"].get("trained_on", "hr") == "hr"
        assert (row["steps"]["observer"] == on_hr[row["variables"]["shift"]]) == is_fixed
