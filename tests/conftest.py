import pytest
import torch

from dprime.config.load import load_config
from dprime.plan.chain import Chain
from dprime.plan.conditions import conditions
from dprime.simulation.task import Task


@pytest.fixture(autouse=True)
def seeded_layers():
    """Layers built in a test draw their weights from torch's global generator."""
    torch.manual_seed(0)


@pytest.fixture
def generator():
    return torch.Generator().manual_seed(1)


@pytest.fixture(scope="session")
def make_task():
    """A study's task, with the default settings and any others."""

    def make(study="network_depth", repeat=0, **settings):
        condition = conditions(load_config(settings), study)[0]
        return Task(Chain(condition, 0).task, torch.device("cpu"), repeat=repeat)

    return make
