from itertools import islice

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from dprime.core.chunks import chunks
from dprime.errors import DprimeError
from dprime.training import checkpoints
from dprime.training.batches import ShuffledBatches
from dprime.training.checkpoints import Checkpoints, checkpointing
from dprime.training.loop import Schedule, fit


class Killed(Exception):
    pass


def examples(chunk, count, epoch):
    inputs = torch.randn(count * (chunk != 1), 3, generator=torch.Generator().manual_seed(100 * epoch + chunk))
    return inputs, inputs.square().sum(1, keepdim=True)


def batches(examples=examples):
    return ShuffledBatches(examples, layout=chunks(50, 15), batch=5, seed=0, purpose="test")


def two_trainings(folder=None, *, killed_at=None, wrapped=False):
    """Of one network, with dropout and running statistics, from one stream. Also gives how many steps it computed."""
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(3, 8), nn.BatchNorm1d(8), nn.Dropout(0.2), nn.ReLU(), nn.Linear(8, 1))
    stream, losses = (batch for batch in batches()) if wrapped else batches(), []

    def loss(inputs, targets):
        if len(losses) == killed_at:
            raise Killed
        losses.append(F.mse_loss(model(inputs), targets))
        return losses[-1]

    def validation_error():
        inputs, targets = examples(9, 20, 0)
        return F.mse_loss(model(inputs), targets).numpy()[()]

    with checkpointing(folder and Checkpoints(folder)):
        trainings = [
            fit(model, loss, stream, validation_error, Schedule(steps=20, validate_every=6, patience=9, **more))
            for more in ({"learning_rate": 0.05}, {"learning_rate": 0.01, "optimiser": "sgd"})
        ]
    return (trainings, {name: value.tolist() for name, value in model.state_dict().items()}), len(losses)


@pytest.fixture(autouse=True)
def a_checkpoint_at_every_step(monkeypatch):
    monkeypatch.setenv("DPRIME_CHECKPOINT_SECONDS", "0")
    monkeypatch.setattr(checkpoints, "MOST_OVERHEAD", float("inf"))


def kill(folder, step, **options):
    with pytest.raises(Killed):
        two_trainings(folder, killed_at=step, **options)


@pytest.mark.parametrize("wrapped", [False, True])
@pytest.mark.parametrize("step", [1, 6, 7, 16, 20, 33])
def test_a_killed_training_goes_on_to_the_same_bits(step, wrapped, tmp_path):
    kill(tmp_path, step, wrapped=wrapped)
    assert two_trainings(tmp_path, wrapped=wrapped) == (two_trainings()[0], 40 - step)


def test_a_corrupt_checkpoint_is_not_read(tmp_path):
    kill(tmp_path, 25)
    data = (tmp_path / "2.pt").read_bytes()
    weights = torch.load(tmp_path / "2.pt")["model"]["0.weight"].numpy().tobytes()
    for damaged in (data.replace(weights, weights[::-1]), data[:-100]):
        (tmp_path / "2.pt").write_bytes(damaged)
        assert two_trainings(tmp_path) == (two_trainings()[0], 20)


def test_a_checkpoint_of_a_newer_format_is_refused(tmp_path):
    torch.save({"format_version": 99}, tmp_path / "1.pt")
    with pytest.raises(DprimeError, match=r"1\.pt has format version 99"):
        two_trainings(tmp_path)


def test_batches_go_on_from_a_position_without_making_the_examples_before_it():
    first, made = batches(), []
    second = batches(lambda *part: made.append(part) or examples(*part))
    list(islice(first, 200))
    second.seek(first.position)
    assert all(torch.equal(one[0], other[0]) for one, other in islice(zip(first, second, strict=True), 10))
    assert min(epoch for *_, epoch in made) == 200 // 7
