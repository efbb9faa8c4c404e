"""Where a measure that was taken at a few doses, or accelerations, falls under a limit."""

import math
from collections.abc import Sequence


def last_kept(steps: Sequence[float], values: Sequence[float], limit: float) -> float | None:
    """How far along the `steps` the values stay at or above the limit, interpolated in the steps' logarithms.

    It is the last step if they never fall under it, and None if the first is under it already.
    """
    for index, value in enumerate(values):
        if not value >= limit:
            if not index:
                return None
            before = values[index - 1]
            share = (before - limit) / (before - value) if math.isfinite(before - value) else 0
            return steps[index - 1] * (steps[index] / steps[index - 1]) ** share
    return steps[-1]
