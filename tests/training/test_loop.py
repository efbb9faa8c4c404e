from collections import Counter
from itertools import islice, repeat

import pytest
import torch
import torch.nn.functional as F

from dprime.core.chunks import chunks
from dprime.errors import DprimeError
from dprime.training.batches import ShuffledBatches
from dprime.training.loop import Schedule, fit


def train(errors, *, inputs=1.0, learning_rate=0.1, **options):
    """Fit one weight, with validation errors that are given. Also gives the weight at each validation."""
    model, seen, errors = torch.nn.Linear(1, 1, bias=False), [], iter(errors)

    def validate():
        seen.append(model.weight.item())
        return next(errors)

    batch = torch.full((2, 1), inputs), torch.full((2, 1), 100.0)
    schedule = Schedule(steps=100, learning_rate=learning_rate, validate_every=10, patience=2)
    return fit(model, lambda x, y: F.mse_loss(model(x), y), repeat(batch), validate, schedule, **options), model, seen


def test_the_best_weights_are_kept_and_a_plateau_stops_training():
    training, model, seen = train([5, 4, 4.5, 2, 3, 2, 1])
    assert [point.step for point in training.curve] == [0, 10, 20, 30, 40, 50]
    assert training.kept.step == 30 and model.weight.item() == seen[3] != seen[-1]
    assert training.curve[-1].training_loss < training.curve[1].training_loss


def test_the_starting_weights_compete_unless_told_not_to():
    assert train([1, 3, 2, 4, 5])[0].kept.step == 0
    assert train([1, 3, 2, 4, 5], keep_start=False)[0].kept.step == 20


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"inputs": float("nan")}, "images hold NaN"), ({"learning_rate": 1e30}, "Lower its learning_rate")],
)
def test_a_loss_that_is_not_finite_fails_with_its_cause(options, cause):
    with pytest.raises(DprimeError, match=f"by step 10: .*{cause}"):
        train(repeat(1), **options)


def test_an_epoch_shows_each_case_once_and_the_next_in_another_order():
    def examples(chunk, count, epoch):
        cases = torch.arange(count) + 250 * chunk
        return cases, -cases

    batches = list(islice(ShuffledBatches(examples, layout=chunks(600), batch=50, seed=0, purpose="test"), 24))
    first, second = (torch.cat([inputs for inputs, _ in epoch]).tolist() for epoch in (batches[:12], batches[12:]))
    assert Counter(first) == Counter(second) == Counter(range(600)) and first != second
    assert all(torch.equal(inputs, -targets) for inputs, targets in batches)
