"""Users' own backgrounds and signals."""

import numpy as np
import pytest
import torch

from dprime.errors import DprimeError
from dprime.workflow.conditions import conditions
from dprime.workflow.config.load import load_config

CODE = """
def white(count, size, random, sd):
    return random.normal(0, sd, (count, size, size))


def dot(backgrounds, labels, random):
    backgrounds[:, 8, 8] += labels * random.uniform(1, 2, len(labels))
    return backgrounds


def one_short(count, size, random):
    return white(count, size - 1, random, 1)
"""


@pytest.fixture(autouse=True)
def code(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(CODE)


def test_own_functions_get_a_stream_for_each_split_and_chunk(make_task):
    task = make_task(
        background={"kind": "python", "source": "mine.py:white", "size": 16, "options": {"sd": 3}},
        tasks={"rayleigh": {"signal": {"kind": "python", "source": "mine.py:dot"}}},
    )
    absent, present = task.objects("train", 0, twins=True).images
    added = present - absent
    assert absent.std() == pytest.approx(3, rel=0.02) and added[:, 8, 8].mean() == pytest.approx(1.5, abs=0.06)
    assert added.count_nonzero() == 250 and torch.equal(task.objects("train", 0, 10).images[::2], absent[:10:2])
    firsts = {float(task.objects(split, chunk).images[0, 0, 0]) for split in ("train", "test") for chunk in (0, 1)}
    assert len(firsts) == 4


def test_a_function_that_gives_the_wrong_shape_is_named(make_task):
    with pytest.raises(DprimeError, match=r"mine.py:one_short must give an array of \(250, 16, 16\)"):
        make_task(background={"kind": "python", "source": "mine.py:one_short", "size": 16}).objects("test", 0)


@pytest.mark.parametrize(("shape", "per_case"), [((40, 35, 50), 2), ((30, 50, 16), 3), ((900, 16, 16), 1)])
def test_users_images_are_split_by_patient_and_no_held_out_pixel_serves_twice(make_task, shape, per_case):
    np.save("scans.npy", np.arange(np.prod(shape)).reshape(shape))  # each pixel is its own number
    images = {"path": "scans.npy", "case_axis": 0}
    background = {"kind": "images", "images": images, "size": 16, "images_per_case": per_case}
    sizes = conditions(load_config({"background": background}), "network_depth")[0].task_settings.model_dump()
    simulator, patients = make_task(background=background), {}
    for split in ("train", "validation", "test"):
        count = sizes.get(f"{split}_images", 1000) // 2  # each case has a twin
        pixels = torch.cat([simulator.backgrounds(split, chunk, 250) for chunk in (0, 1)])[:count].long()
        owners = pixels[:, 0, 0] // (per_case * shape[1] * shape[2])
        patients[split] = set(owners.tolist())
        if split != "train":
            assert len(pixels.unique()) == pixels.numel()
            assert owners.tolist() == simulator.task.background.case_ids(split, np.arange(count)).tolist()
    assert sizes["test_images"] // 2 == 2 * shape[0] // 5 * (shape[1] // 16) * (shape[2] // 16)
    assert sum(map(len, patients.values())) == len(set().union(*patients.values()))


def test_too_few_images_are_refused():
    np.save("scans.npy", np.zeros((6, 32, 32)))
    with pytest.raises(DprimeError, match=r"has 6 images\. Backgrounds need 10 whole cases"):
        conditions(load_config({"background": {"kind": "images", "images": "scans.npy", "size": 16}}), "network_depth")
