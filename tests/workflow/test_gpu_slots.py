"""Placement, on stand-in GPUs: a script in the place of nvidia-smi."""

import os
import tempfile
from contextlib import ExitStack

import pytest
import torch

from dprime.core import devices
from dprime.errors import DprimeError
from dprime.workflow import device
from dprime.workflow.gpu_slots import gpu_slot
from dprime.workflow.runtime import _on_a_gpu


class Waits(Exception):
    pass


def refuse_to_wait():
    raise Waits


@pytest.fixture(autouse=True)
def three_gpus(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"PATH": f"{tmp_path}:/bin"})
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho '0, GPU-0abc\n1, GPU-1abc\n2, GPU-2abc'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)


def fill(jobs_per_gpu):
    """The GPUs that jobs are given, until one must wait."""
    names = []
    with ExitStack() as stack, pytest.raises(Waits):
        for _ in range(50):
            names.append(stack.enter_context(gpu_slot(jobs_per_gpu, refuse_to_wait)).name)
    return names


def test_jobs_spread_over_the_gpus_and_give_their_slots_back():
    assert fill(2) == ["GPU-0abc", "GPU-1abc", "GPU-2abc"] * 2
    assert len(fill(1)) == 3


@pytest.mark.parametrize("visible", ["2,1", "GPU-1a", "MIG-7,MIG-8"])
def test_jobs_keep_to_the_gpus_that_they_were_given(visible):
    os.environ["CUDA_VISIBLE_DEVICES"] = visible
    assert fill(1) == visible.split(",")


def test_a_gpu_is_the_same_by_its_number_and_by_its_uuid():
    with gpu_slot(1, refuse_to_wait):
        os.environ["CUDA_VISIBLE_DEVICES"] = "0,1"
        assert fill(1) == ["1"]


@pytest.mark.parametrize("visible", ["", "-1", "NoDevFiles"])
def test_hidden_gpus_are_not_used(visible):
    os.environ["CUDA_VISIBLE_DEVICES"] = visible
    with gpu_slot(1, refuse_to_wait) as gpu:
        assert gpu is None


@pytest.mark.parametrize("is_too_old", [False, True])
def test_a_job_that_cannot_use_its_gpu_says_so_and_never_takes_the_cpu(monkeypatch, is_too_old):
    def without_a_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: is_too_old)
    monkeypatch.setattr(torch, "ones", without_a_kernel)
    monkeypatch.setattr(devices, "gpu_problem", devices.gpu_problem.__wrapped__)
    with pytest.raises(DprimeError, match=r"but torch .* give --config device=cpu") as refusal, _on_a_gpu(1):
        pass
    assert ("no kernel image" in str(refusal.value)) == is_too_old and fill(1) == ["GPU-0abc"]


@pytest.mark.parametrize(("answer", "kind"), [("", "gpu"), ("was built without CUDA", "cpu")])
def test_a_local_run_takes_a_gpu_only_if_torch_can_use_it(monkeypatch, caplog, answer, kind):
    monkeypatch.setattr(device, "PROBE", f"print({answer!r})")
    assert device.local_device.__wrapped__() == kind and answer in caplog.text


def test_a_job_sees_one_gpu_and_holds_its_slot(monkeypatch):
    monkeypatch.setattr(devices, "gpu_problem", lambda: None)
    with _on_a_gpu(1):
        assert os.environ["CUDA_VISIBLE_DEVICES"] == "GPU-0abc" and fill(1) == []


def test_gpus_are_not_shared_out_without_locks(without_flock):
    with pytest.raises(DprimeError, match="Set TMPDIR to a folder on a local disk"), gpu_slot(1, refuse_to_wait):
        pass
