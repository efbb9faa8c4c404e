from copy import deepcopy

import pytest
import torch

from dprime.training.optimisers import Optimiser


@pytest.mark.parametrize("kind", ["adam", "sgd"])
def test_steps_are_those_of_torchs_own_classes(kind):
    torch.manual_seed(0)
    ours = torch.nn.ModuleList([torch.nn.Linear(3, 2), torch.nn.Linear(2, 2)])  # the second gets no gradient
    theirs, inputs = deepcopy(ours), 10 * torch.randn(5, 3)
    optimiser = Optimiser(kind, ours)
    peer = torch.optim.Adam(theirs.parameters()) if kind == "adam" else torch.optim.SGD(theirs.parameters(), 1, 0.9)
    for rate in (0.01, 0.03, 0.02):
        for model in (ours, theirs):
            model[0](inputs).square().mean().backward()
        optimiser.step(rate)
        if kind == "sgd":
            torch.nn.utils.clip_grad_norm_(theirs.parameters(), 5)
        peer.param_groups[0]["lr"] = rate
        peer.step()
        peer.zero_grad()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())
