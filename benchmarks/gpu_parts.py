"""The parts of gpu_check.py. Each gives rows of what it measured, the value, its target, and whether that is met."""

import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import backgrounds
import networks
import pandas as pd
import timing
import torch
import yaml
from runs import DPRIME, table
from timing import DEVICE

import dprime as dp
from dprime.core.devices import full_precision

ON_GPU = DEVICE.type == "cuda"
PRESET = "gpu" if ON_GPU else "smoke"
STUDIES = ("search_noise", "signal_length", "observer_capacity", "network_depth", "search_breast")
STUDY_MINUTES, RUN_MINUTES = 8, 20  # the budgets of the preset gpu
TASK = dp.Task(dp.ClusteredLumpy(), dp.RayleighSignal(length=7))
BLUR = dp.ImagingSystem(blur_sd=1.5, sigma_p=0.013, sigma_g=0.35)
# With the covariance known, at a crop of 64, from an independent implementation: AUCs at the lengths 5 to 9.
INDEPENDENT = {
    ("rho", "hr"): (0.647, 0.797, 0.887, 0.904, 0.928),
    ("rho", "lr"): (0.553, 0.631, 0.729, 0.786, 0.830),
    ("cho", "hr"): (0.621, 0.774, 0.876, 0.897, 0.911),
    ("cho", "lr"): (0.548, 0.626, 0.717, 0.767, 0.803),
}
MODELS = """
import torch


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.kernel = torch.nn.Parameter(torch.full((1, 1, 3, 3), 1 / 9))

    def forward(self, images):
        return torch.nn.functional.conv2d(images, self.kernel, padding=1)


kept = Net()


def function(images):
    return kept(images)


def in_numpy(images):
    return kept(torch.from_numpy(images.numpy())).detach().numpy()
"""


class OutOfTime(Exception):
    pass


@dataclass
class Bench:
    folder: Path
    deadline: float  # on the monotonic clock
    backbone: str | None

    def run(self, name, settings, *, until=lambda: False, environment=None):
        """`dprime run` in the folder of that name, killed if `until` comes true. Gives the folder."""
        (folder := self.folder / name).mkdir(exist_ok=True)
        (folder / "dprime.yaml").write_text(yaml.safe_dump(settings))
        with (folder / "run.log").open("w") as log:
            options = {"stdout": log, "stderr": log, "env": os.environ | (environment or {})}
            process = subprocess.Popen([*DPRIME, "run"], cwd=folder, start_new_session=True, **options)
        try:
            while process.poll() is None and not until():
                if time.monotonic() > self.deadline:
                    raise OutOfTime
                time.sleep(0.05)
        finally:
            if (status := process.poll()) is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        if status:
            print((folder / "run.log").read_text()[-3000:], file=sys.stderr)
            raise RuntimeError(f"The run failed. See {name}/run.log.")
        return folder


def at_most(what, value, limit):
    return what, f"{value:.3g}", f"at most {limit:g}", "yes" if value <= limit else "no"


def at_least(what, value, limit):
    return what, f"{value:.5g}", f"at least {limit:g}", "yes" if value >= limit else "no"


def agreement(bench, device=DEVICE):
    """The same inputs and weights on both devices. Differences are the largest, over the SD of the CPU's result."""
    objects, sizes = dp.clustered_lumpy(16, seed=0), {"test_images": 20_000 if ON_GPU else 500}
    lr = dp.simulate(TASK, BLUR, device=device, validation_images=500, **sizes)
    srcnn = dp.train_restorer(dp.SRCNN(filters=8), lr, images=250, steps=200 if ON_GPU else 10, patch=24)
    small_ct = dp.CT(size=128, views=120, cells=200, cell=4, pixel=1.5)
    stages = {
        "Blur and noise": lambda images: BLUR.image(images, "lr", torch.Generator().manual_seed(0)),
        "SRCNN's residual": lambda images: dp.restore(srcnn.to(images.device), images) - images,
        "CT without noise": lambda images: small_ct.physics(images.device).A(images[:, None]),
        "MRI": lambda images: dp.MRI(size=128).image(images, "lr", torch.Generator().manual_seed(0)),
        "Covariance": lambda images: dp.Moments(64, images.device).add(images[:, :8, :8]).covariance,
        "SSIM": lambda images: dp.ssim(images, images.flip(0), data_range=128),
    }
    for name, stage in stages.items():
        with torch.no_grad(), full_precision():
            here, there = stage(objects), stage(objects.to(device)).cpu()
        yield at_most(f"{name}: difference from the CPU", float((there - here).abs().max() / here.std()), 1e-3)
    # The devices draw different cases, so their AUCs agree only within their errors.
    first, second = (
        dp.evaluate({"lr": each}, observers=["cho"], size=32).detection[0]
        for each in (lr, dp.simulate(TASK, BLUR, device="cpu", test_images=sizes["test_images"] // 2))
    )
    error = sum(((row["auc_high"] - row["auc_low"]) / 3.92) ** 2 for row in (first, second)) ** 0.5
    yield at_most("The CHO's AUC: difference from the CPU, in SEs", abs(first["auc"] - second["auc"]) / error, 3)


def resuming(bench):
    settings = {
        "preset": "smoke",
        "studies": ["resumed"],
        "restorers": {"srcnn": {"training": {"steps": 3000 if ON_GPU else 300, "validate_every": 100, "patience": 30}}},
        "designs": {"resumed": {"task": "rayleigh", "images": ["lr", "srcnn"]}},
    }

    def has_checkpoint():
        return any(bench.folder.glob("killed/results/smoke/work/checkpoints/*/1.pt"))

    bench.run("killed", settings, until=has_checkpoint, environment={"DPRIME_CHECKPOINT_SECONDS": "0.3"})
    resumed, whole = bench.run("killed", settings), bench.run("whole", settings)
    went_on = "goes on from its checkpoint" in (resumed / "run.log").read_text()
    yield "A killed training goes on from its checkpoint", str(went_on), "True", "yes" if went_on else "no"
    first, second = (table(each, "fidelity", "smoke")["mse"].iloc[-1] for each in (resumed, whole))
    yield at_most("Its MSE: relative difference from a whole training's", abs(first / second - 1), 0.01)


def users_models(bench):
    """One filter, given in four ways."""
    (folder := bench.folder / "models").mkdir(exist_ok=True)
    (folder / "models.py").write_text(MODELS)
    exec(MODELS, made := {})
    sizes = [dict.fromkeys((0, 2, 3), torch.export.Dim.AUTO)]
    torch.export.save(
        torch.export.export(made["kept"], (torch.rand(2, 1, 48, 48),), dynamic_shapes=sizes), folder / "net.pt2"
    )
    torch.save(made["kept"].state_dict(), folder / "net.pt")
    restorers = {
        "module": {"kind": "python", "source": "models.py:Net", "weights": "net.pt", "scale": 1},
        "function": {"kind": "python", "source": "models.py:function", "scale": 1},
        "in_numpy": {"kind": "python", "source": "models.py:in_numpy", "scale": 1},
        "exported": {"kind": "torch_export", "file": "net.pt2", "scale": 1},
    }
    design = {"task": "rayleigh", "images": ["lr", *restorers]}
    settings = {"preset": "smoke", "studies": ["own"], "stop_early": False, "restorers": restorers}
    aucs = table(bench.run("models", settings | {"designs": {"own": design}}), "detection", "smoke")
    aucs = aucs.set_index("images")["auc"]
    for name in list(restorers)[1:]:
        yield at_most(f"AUC of the model as {name}, against the module", abs(aucs[name] - aucs["module"]), 1e-3)


def speed(bench):
    yield at_least("Lumpy backgrounds a second", backgrounds.backgrounds(), 55_000)
    for benchmark, target in ((networks.inference, 4), (networks.training, 2.5)):
        timing.ROWS.clear()
        benchmark()
        for row in timing.ROWS:
            yield at_least(f"{row['What']}: times plain PyTorch", float(row["Ratio"]), target)


def study(name, bench):
    """All studies share a folder, and so their backgrounds. The seconds of a stopped run count too."""
    settings = {"preset": PRESET, "studies": [name]}
    if backbone := bench.backbone or (None if ON_GPU else "random"):
        file = backbone if backbone == "random" else str(Path(backbone).resolve())
        settings["search_observers"] = {"mask_rcnn": {"backbone": file}}
    if name == "search_noise" and not ON_GPU:
        settings["designs"] = {name: {"observers": ["ideal", "mask_rcnn"], "vary": {"signal": ["mass"]}}}
    clock, start = bench.folder / "seconds.json", time.monotonic()
    seconds = json.loads(clock.read_text()) if clock.exists() else {}
    try:
        folder = bench.run("studies", settings)
    finally:
        seconds[name] = seconds.get(name, 0) + time.monotonic() - start
        clock.write_text(json.dumps(seconds))
    yield at_most(f"Minutes of {name}", seconds[name] / 60, STUDY_MINUTES)
    if seconds.keys() >= {*STUDIES}:
        yield at_most("Minutes of all five studies", sum(seconds.values()) / 60, RUN_MINUTES)
    yield from _values(
        name, partial(table, folder, preset=PRESET), "from random weights" if backbone == "random" else ""
    )


def _values(name, read, start):
    if name == "signal_length":
        rows = read("detection")
        for (observer, images), aucs in INDEPENDENT.items():
            found = rows[(rows["observer"] == observer) & (rows["images"] == images)].set_index("signal_length")["auc"]
            gap = (found - pd.Series(aucs, range(5, 10))).abs().max()
            yield at_most(f"AUC of {observer} on {images}: difference from an independent one", gap, 0.01)
    if name == "observer_capacity":
        yield at_most(
            "SRCNN's MSE, against the published", read("fidelity").set_index("images")["mse"]["srcnn"], 0.0486
        )
    if name == "search_noise":
        for row in read("search").query("observer == 'mask_rcnn'").to_dict("records"):
            what = f"Efficiency of Mask R-CNN {start}".strip()
            yield at_least(
                f"{what} ({row['signal']}), against the published", row.get("efficiency", float("nan")), 0.77
            )
    counts = read("claims")["verdict"].value_counts()
    yield f"Claims of {name}", "; ".join(f"{verdict}: {count}" for verdict, count in counts.items()), "", ""


PARTS = {
    "agreement": agreement,
    "resuming": resuming,
    "users_models": users_models,
    "speed": speed,
    **{name: partial(study, name) for name in STUDIES},
}
