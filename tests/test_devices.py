"""Every stage keeps its tensors on one device, as a GPU demands. See pretend_cuda.py."""

import pytest
import torch
from in_process import compute
from pretend_cuda import pretend_cuda

import dprime.core.streams
import dprime.training.loop  # noqa: F401  (before the pretence, so that they keep the real `gpu_problem`)
from dprime.core.devices import best_device
from dprime.core.plugins import load
from dprime.io.result_tables import read_table
from dprime.io.store import Store

MODELS = """
import torch
from scipy.ndimage import gaussian_filter


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer, self.mean = torch.nn.Conv2d(1, 1, 3, padding=1), torch.zeros(1, 1, 1, 1)

    def forward(self, images):
        mask = torch.ones(images.shape[-2:], device=images.device)
        return images + 0.001 * self.layer(images.float() - self.mean) * mask


kept = Net().eval()


def wrapped(images):
    return kept(images)


def in_numpy(images):
    return gaussian_filter(images.numpy(), (0, 0, 1, 1))
"""
SMALL = {
    "preset": "smoke",
    "background": {"size": 48, "clusters": 20},
    "linear_training": {"images": 500},
    "restorers": {name: {"training": {"steps": 4, "validate_every": 4}} for name in ("srcnn", "srgan")},
    "jobs": {"shard_images": 250},
}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models.py").write_text(MODELS)


def test_the_pretence_enforces_cudas_rules():
    with pretend_cuda():
        here, there = torch.ones(3), torch.ones(3, device=best_device())
        for mistake in (
            lambda: here + there,
            there.numpy,
            lambda: here[there.long()],
            lambda: torch.randn(3, device="cuda", generator=torch.Generator()),
        ):
            with pytest.raises((RuntimeError, TypeError), match=r"device|numpy"):
                mistake()
        assert (there[here.long()] * here.sum()).is_cuda and (here + there.cpu()).tolist() == [2] * 3


@pytest.mark.parametrize(
    ("study", "design"),
    [
        ("signal_length", {"images": ["hr", "srgan", "wiener", "bicubic"], "observers": ["rho", "cho", "resnet"]}),
        ("observer_capacity", {"images": ["srcnn"], "vary": {"blocks": [1]}}),
        ("task_aware", {"images": ["srcnn"], "observers": ["npwe"], "vary": {"detection_weight": [1]}}),
        (
            "search_restored",
            {"images": ["hr", "srcnn"], "observers": ["ideal", "convnet"], "vary": {"signal": ["mass"]}},
        ),
        ("search_breast", {"observers": ["cho"], "vary": {"signal": ["mass"]}}),
    ],
)
def test_our_stages(study, design, capsys):
    with pretend_cuda():
        plan = compute(SMALL | {"studies": [study], "designs": {study: design}})
    assert "Device: a pretend GPU" in capsys.readouterr().out
    assert read_table(plan.folder(plan.studies[study].tables), "detection")


def own_study(restorers):
    design = {"task": "rayleigh", "images": ["lr", *restorers], "observers": ["npw"]}
    return SMALL | {"studies": ["own"], "restorers": restorers, "designs": {"own": design}}


def test_users_models_run_on_a_device_and_a_batch_that_they_accept(caplog):
    few = {0: torch.export.Dim("n", max=64), 2: torch.export.Dim.AUTO, 3: torch.export.Dim.AUTO}
    program = torch.export.export(load("models.py:kept"), (torch.rand(2, 1, 48, 48),), dynamic_shapes=[few])
    torch.export.save(program, "net.pt2")
    torch.save(load("models.py:kept").state_dict(), "net.pt")
    restorers = {
        name: {"kind": "python", "source": f"models.py:{name}", "scale": 1} for name in ("wrapped", "in_numpy")
    }
    restorers["module"] = {"kind": "python", "source": "models.py:Net", "weights": "net.pt", "scale": 1}
    restorers["exported"] = {"kind": "torch_export", "file": "net.pt2", "scale": 1}
    with pretend_cuda():
        plan = compute(own_study({name: restorers[name] for name in ("module", "exported")}))
        assert "runs on the CPU" not in caplog.text
        plan = compute(own_study(restorers))
        assert "runs on the CPU" in caplog.text
    images = {
        step.title: Store(plan.folder(step)).read("test") for step in plan.steps.values() if step.stage == "restored"
    }
    for name in ("wrapped", "exported"):
        assert images[f"rayleigh: {name}"] == pytest.approx(images["rayleigh: module"], abs=1e-4)
