"""One level for all of a study's intervals of a change, so that its tables, figures and claims agree."""

from collections.abc import Sequence

from dprime.evaluation.twin_outputs import LOOK_ERROR, LOOKS
from dprime.report.papers.verdicts import Claim
from dprime.report.tables.results import Results
from dprime.report.tables.rows import compared
from dprime.report.tables.tradeoffs import traded
from dprime.statistics.summary import corrected_level


def study_level(results: Results, claims: Sequence[Claim], may_stop: int) -> float:
    """A contrast counts once, wherever it shows. `may_stop` is the number of versions that could be stopped early."""
    contrasts: set[object] = {*compared(results), *((first, second) for first, _, second in traded(results))}
    contrasts |= {each.outcomes or each.label for claim in claims for each in claim.contrasts(results)}
    # A version that is stopped early takes its comparisons with lr and with hr along.
    stopped = may_stop * 2 * len({each.observer for each in results.outcomes})
    return corrected_level(len(contrasts), stopped * len(LOOKS) * LOOK_ERROR)
