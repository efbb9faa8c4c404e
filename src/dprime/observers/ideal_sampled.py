"""Score a lumpy background's cases by Markov chains, and check that those have mixed.

Each image has two chains. One starts with no lumps: it knows nothing of the truth, so its AUC cannot lie above the
ideal's. The other starts at the true lumps, and errs high if it is slow to forget them. So they must agree.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import torch

from dprime.core.arrays import Numbers, Values
from dprime.core.chunks import Split
from dprime.core.image_set import ImageBatch
from dprime.core.observer import score_batches
from dprime.core.scores import Scores
from dprime.core.streams import stream_seed
from dprime.observers.ideal import NoIdeal
from dprime.observers.lump_chains import Chains
from dprime.observers.lump_tables import LumpTables
from dprime.statistics.summary import placements_of

STARTS = ("nothing", "truth")
LARGEST_GAP = 0.003  # between their AUCs, beyond two standard errors
LEAST_AGREEMENT = 0.98  # the correlation of the chances of the signal that they give
MOST_TABLE = 2**25  # entries that are held at a time


def sampled_scores(
    tables: LumpTables, images: Any, split: Split, *, steps: int, start: str
) -> tuple[Scores, dict[str, Any]]:
    """The log likelihood ratios from the chains of one `start`, and a record of the check."""

    def sampled(part: tuple[int, int]) -> ImageBatch:
        """The batch, with each case's two scores in place of its image."""
        (chunk, count), simulator = part, images.simulator
        batch = images.measurements(split, chunk, count)
        truth = tables.indices(simulator.task.background.places(simulator.background_stream(split, chunk))[:, :count])
        truth = np.concatenate([truth, truth], 1) if batch.twins else truth
        random = np.random.default_rng(stream_seed(images.seed, "chains", split, chunk))
        step = max(1, MOST_TABLE // tables.with_signal.size)
        parts = (slice(first, first + step) for first in range(0, len(batch.images), step))
        scores = [_both_chains(tables, batch.images[cases], truth[:, cases], steps, random) for cases in parts]
        return batch._replace(images=torch.from_numpy(np.concatenate(scores)))

    (both,) = score_batches([lambda scores: scores], map(sampled, images.layout(split)))
    scores = {name: replace(both, score=column) for name, column in zip(STARTS, both.score.T, strict=True)}
    from_nothing, from_truth = map(placements_of, scores.values())
    gap, agreement = from_truth - from_nothing, float(np.corrcoef(*np.tanh(both.score.T / 2))[0, 1])
    if abs(gap.auc) - 2 * gap.variance**0.5 > LARGEST_GAP or not agreement >= LEAST_AGREEMENT:
        raise NoIdeal(
            f"The ideal observer's chains have not mixed in {steps:,} steps. They give an AUC of "
            f"{from_nothing.auc:.3f} from no lumps and {from_truth.auc:.3f} from the true ones, and agree with a "
            f"correlation of {agreement:.3f}, where {LEAST_AGREEMENT} is needed. Raise its steps."
        )
    return scores[start], {
        "auc_from_nothing": from_nothing.auc,
        "auc_from_truth": from_truth.auc,
        "agreement": agreement,
    }


def _both_chains(
    tables: LumpTables, measurements: torch.Tensor, truth: Numbers, steps: int, random: np.random.Generator
) -> Values:
    """A row for each measurement, with its score from each start."""
    measured = tables.of_measurements(measurements)
    searching = Chains(tables, *measured, [truth[:, :, :0]], random)
    searching.search(steps)
    starts = [searching.places.transpose(0, 2, 1), truth]
    return Chains(tables, *measured, starts, random).run(steps).reshape(2, -1).T
