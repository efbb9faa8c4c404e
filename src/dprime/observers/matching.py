"""Choose the amplitudes at which to test an observer, so that they span a given proportion correct."""

from collections.abc import Callable, Sequence

import numpy as np

from dprime.core.chunks import Split
from dprime.statistics.search import Trials, best_pc, crossing, proportion_correct

COARSE = tuple(0.4 * 1.5**step for step in range(11))  # gains, from 0.4 to 23
STEP = 1.1
PILOT_IMAGES = 300
FLATTERY = 0.03  # by about this much, its best threshold overstates a proportion correct
MOST_EXTENSIONS = 3


def trials_about(
    target: float | None, run: Callable[[Split, Sequence[float], int | None], Trials]
) -> tuple[Trials, Trials]:
    """Validation and test trials at gain 1 and, given a `target`, at gains on both sides of where it is reached.

    `run(split, gains, most images)` gives trials. Gains only place the measurements: nothing is chosen by them.
    """
    gains = [1.0]
    if target:
        # From the lowest gain up, in parts: most observers get there long before the highest.
        pilot = run("validation", COARSE[:4], PILOT_IMAGES)
        if best_pc(pilot)[0][-1] < target + 0.1:
            pilot = pilot.joined(run("validation", COARSE[4:], PILOT_IMAGES))
        pcs = best_pc(pilot)[0]
        if pcs.max() >= target:
            centre = float(
                crossing(pilot.gains, pcs, min(target + FLATTERY, pcs.max())).clip(COARSE[0] / 2, COARSE[-1])
            )
            gains += [centre * STEP**step for step in (-1.5, -0.5, 0.5, 1.5)]
    validation, test = (run(split, gains, None) for split in ("validation", "test"))
    for _ in range(MOST_EXTENSIONS if target and len(gains) > 1 else 0):
        ladder = np.array(sorted(gains[1:]))
        pcs = proportion_correct(test, best_pc(validation)[1])[np.isin(test.gains, ladder)]
        if pcs[0] < target < pcs[-1]:
            break
        more = (
            ladder[0] / STEP ** np.arange(1, 4) if pcs[0] >= target else ladder[-1] * STEP ** np.arange(1, 4)
        ).tolist()
        validation, test, gains = (
            validation.joined(run("validation", more, None)),
            test.joined(run("test", more, None)),
            gains + more,
        )
    return validation.joined(), test.joined()
