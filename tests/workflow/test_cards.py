"""Placement, on stand-in cards: a script in the place of nvidia-smi."""

import os
import tempfile

import pytest
import torch

from dprime.core import devices
from dprime.errors import DprimeError
from dprime.workflow.gpu_slots import Seat
from dprime.workflow.orders import announce
from dprime.workflow.runtime import Job


class Waits(Exception):
    pass


def refuse_to_wait():
    raise Waits


@pytest.fixture
def cards(tmp_path, monkeypatch):
    """Sets each card's total and free MB."""
    monkeypatch.setattr(os, "environ", {"PATH": f"{tmp_path}:/bin"})
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def install(*memories):
        lines = "\n".join(f"{n}, GPU-{n}abc, {total}, {free}" for n, (total, free) in enumerate(memories))
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho '{lines}'\n")
        (tmp_path / "nvidia-smi").chmod(0o755)

    return install


def seated(whole=False):
    seat = Seat()
    seat.take(whole=whole, when_waiting=refuse_to_wait)
    return seat


def fill():
    seats = []
    with pytest.raises(Waits):
        for _ in range(50):
            seats.append(seated())
    return seats


def test_jobs_spread_over_the_cards_and_their_shares_fit_the_free_memory(cards):
    cards((24_000, 24_000), (80_000, 40_000))
    seats = fill()
    assert [seat.card.name[4] for seat in seats] == list("101011")
    for name, total, free in (("GPU-0abc", 24_000, 24_000), ("GPU-1abc", 80_000, 40_000)):
        assert 0.85 * free < sum(seat.share * total for seat in seats if seat.card.name == name) < free
    seats[1].leave()
    assert seated().card.name == "GPU-0abc"


def test_memory_that_seated_jobs_take_is_not_counted_twice(cards):
    cards((40_000, 40_000))
    first = seated()
    cards((40_000, 31_000))
    assert [seat.share for seat in fill()] == [first.share] * 3


def test_a_whole_card_is_had_only_when_empty_and_is_then_not_shared(cards):
    cards((80_000, 80_000), (80_000, 80_000))
    small, large = seated(), seated(whole=True)
    assert large.share is None and {seat.card for seat in fill()} == {small.card} != {large.card}
    with pytest.raises(Waits):
        seated(whole=True)
    small.leave()
    assert seated(whole=True).card == small.card


def test_a_card_that_other_programs_fill_is_used_only_if_there_is_no_other(cards):
    cards((80_000, 2_000), (8_000, 7_500))
    assert [seat.card.name for seat in fill()] == ["GPU-1abc"]
    cards((80_000, 2_000))
    assert seated().card.name == "GPU-0abc"


@pytest.mark.parametrize(
    ("visible", "names"), [("2,1", {"1", "2"}), ("GPU-1a", {"GPU-1a"}), ("MIG-7,MIG-8", {"MIG-7", "MIG-8"})]
)
def test_jobs_keep_to_the_cards_that_they_were_given(cards, visible, names):
    cards(*[(24_000, 24_000)] * 3)
    os.environ["CUDA_VISIBLE_DEVICES"] = visible
    assert {seat.card.name for seat in fill()} == names


@pytest.mark.parametrize("visible", ["", "-1", "NoDevFiles"])
def test_hidden_cards_are_not_used(cards, visible):
    cards((24_000, 24_000))
    os.environ["CUDA_VISIBLE_DEVICES"] = visible
    assert seated().card is None


@pytest.mark.parametrize("is_too_old", [False, True])
def test_a_job_that_cannot_use_its_card_says_so_and_gives_it_back(cards, tmp_path, monkeypatch, caplog, is_too_old):
    def without_a_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    cards((8_000, 8_000))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: is_too_old)
    monkeypatch.setattr(torch, "ones", without_a_kernel)
    monkeypatch.setattr(devices, "gpu_problem", devices.gpu_problem.__wrapped__)
    used = []
    Job(tmp_path, uses_gpu=True).on_device(lambda: used.append(devices.best_device().type), whole=False)
    assert "it was given GPU GPU-0abc, but torch" in caplog.text and seated().card
    assert used == ["cpu"] and ("no kernel image" in caplog.text) == is_too_old


def test_cards_are_not_shared_out_without_locks(cards, without_flock):
    cards((8_000, 8_000))
    with pytest.raises(DprimeError, match="Set TMPDIR to a folder on a local disk"):
        seated()


@pytest.mark.parametrize("error", [torch.OutOfMemoryError("CUDA out of memory"), DprimeError("It runs out of memory")])
def test_a_step_that_outgrows_its_share_goes_on_with_the_whole_of_the_same_card(cards, tmp_path, monkeypatch, error):
    cards((20_000, 20_000), (40_000, 40_000))
    attempts, limits = [], []
    monkeypatch.setattr(devices, "gpu_problem", lambda: None)
    monkeypatch.setattr(torch.cuda, "set_per_process_memory_fraction", limits.append)

    def compute():
        attempts.append(os.environ["CUDA_VISIBLE_DEVICES"])
        cards((20_000, 20_000), (40_000, 19_000))
        if limits[-1] * 40_000 < 15_000:
            raise error

    Job(tmp_path, uses_gpu=True).on_device(compute, whole=False)
    assert attempts == ["GPU-1abc"] * 2 and limits == [9_000 / 40_000, 1]


def test_a_clusters_job_has_all_of_the_card_that_it_was_given(cards, tmp_path, monkeypatch):
    cards(*[(80_000, 80_000)] * 2)
    os.environ["CUDA_VISIBLE_DEVICES"], limits = "1", []
    monkeypatch.setattr(devices, "gpu_problem", lambda: None)
    monkeypatch.setattr(torch.cuda, "set_per_process_memory_fraction", limits.append)
    announce(False, [], on_cluster=True)
    Job(tmp_path, uses_gpu=True).on_device(lambda: None, whole=False)
    assert os.environ["CUDA_VISIBLE_DEVICES"] == "1" and limits == [1]
