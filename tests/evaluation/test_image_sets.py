"""A user's images meet every observer, and restorers."""

import math

import numpy as np
import pytest
import torch

import dprime as dp

SPOT = np.pad(np.full((3, 3), 0.5), (3, 2))  # in white noise of SD 1, the ideal d' is 1.5


@pytest.fixture(scope="module")
def classes():
    absent, present = np.random.default_rng(0).normal(size=(2, 2500, 8, 8))
    return absent, present + SPOT


def test_rho_and_a_resnet_are_cross_validated_to_near_the_closed_form(classes):
    result = dp.evaluate(*classes, observers=["rho", "resnet {filters: 4, training: {steps: 20}}"])
    assert [row["dprime"] for row in result.detection] == pytest.approx([1.45, 1.45], abs=0.1)
    assert "For each of five folds" in result.methods


def test_no_patient_is_in_two_splits(classes):
    patients = np.arange(2500) // 10
    images = dp.open_images(*classes, cases=[patients, patients])
    splits = [
        {case for batch in images.batches(each) for case in batch.case_ids} for each in ("train", "validation", "test")
    ]
    assert [len(each) for each in splits] == [150, 50, 50] and len(set.union(*splits)) == 250


def test_a_restorer_is_judged_on_paired_cases(classes):
    images = dp.open_images(*classes)
    speckled = images.restored(lambda given: given + math.sqrt(2) * torch.sin(1000 * given))  # of variance 1
    result = dp.evaluate({"mine": images, "speckled": speckled}, signal=SPOT, observers=["npw"])
    assert [row["dprime"] for row in result.detection] == pytest.approx([1.5, 1.5 / math.sqrt(2)], abs=0.1)
    assert (result.comparisons[0]["verdict"], result.comparisons[0]["paired"]) == ("worse", True)
